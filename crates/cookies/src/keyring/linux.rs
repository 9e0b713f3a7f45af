//! The keyrings on the session bus: Secret Service and KWallet.

use std::collections::HashMap;

use secret_service::{EncryptionType, SecretService};
use zbus::{Connection, Proxy, connection::Builder};
use zeroize::Zeroizing;

use super::{Bytes, KeyringState};
use crate::{Computer, computer::Bus};

const WALLET_DAEMONS: [&str; 3] = ["kwalletd6", "kwalletd5", "kwalletd"];
const SECRETS: &str = "org.freedesktop.secrets";
/// The name that KWallet shows when it asks the user.
const APPLICATION: &str = "tabwire";
const NO_ENTRY: &str = "it has no entry for this browser";

async fn connect(computer: &Computer) -> Result<Connection, String> {
    let builder = match &computer.bus {
        Bus::None => return Err("there is no session bus".to_owned()),
        Bus::Session => Builder::session(),
        Bus::At(address) => Builder::address(address.as_str()),
    };
    builder.build().await.map_err(|_| "the session bus cannot be reached".to_owned())
}

/// Returns every password stored for this application, because a keyring may also hold outdated ones.
pub(super) async fn secret_service(computer: &Computer, application: &str) -> Result<Vec<Bytes>, String> {
    let connection = connect(computer).await?;
    let search = async {
        let service = SecretService::connect_with_existing(EncryptionType::Dh, connection).await?;
        let found = service.search_items(HashMap::from([("application", application)])).await?;
        // Unlocking asks the user.
        let items = if found.unlocked.is_empty() && !found.locked.is_empty() {
            service.unlock_all(&found.locked.iter().collect::<Vec<_>>()).await?;
            found.locked
        } else {
            found.unlocked
        };
        let mut passwords = Vec::new();
        for item in items {
            passwords.push(Zeroizing::new(item.get_secret().await?));
        }
        Ok::<_, secret_service::Error>(passwords)
    };
    match search.await {
        Ok(passwords) if passwords.is_empty() => Err(NO_ENTRY.to_owned()),
        result => result.map_err(|error| error.to_string()),
    }
}

pub(super) async fn kwallet(computer: &Computer, name: &str) -> Result<Bytes, String> {
    let connection = connect(computer).await?;
    for daemon in WALLET_DAEMONS {
        let bus_name = format!("org.kde.{daemon}");
        // Outside KDE, use only a running daemon, because starting one would show the user its set-up wizard.
        if !computer.is_kde && !is_running(&connection, &bus_name).await.unwrap_or_default() {
            continue;
        }
        let Ok(wallets) = Proxy::new(&connection, bus_name, format!("/modules/{daemon}"), "org.kde.KWallet").await
        else {
            continue;
        };
        let Ok(wallet) = wallets.call::<_, _, String>("networkWallet", &()).await else { continue };
        return match read_password(&wallets, &wallet, name).await.map_err(|error| error.to_string())? {
            None => Err("the wallet was not opened".to_owned()),
            Some(password) if password.is_empty() => Err(NO_ENTRY.to_owned()),
            Some(password) => Ok(password),
        };
    }
    Err("it is not running".to_owned())
}

/// The keyring's state. Only running daemons are asked, because a call would start the others, which may prompt the
/// user.
pub(super) async fn state(computer: &Computer) -> Option<KeyringState> {
    let connection = connect(computer).await.ok()?;
    let (service, wallet) = (service_state(&connection).await, wallet_state(&connection).await);
    if let Some(state) = if computer.is_kde { wallet.or(service) } else { service.or(wallet) } {
        return Some(state);
    }
    let names: Vec<String> = bus(&connection).await.ok()?.call("ListActivatableNames", &()).await.ok()?;
    let has_wallet = computer.is_kde && names.iter().any(|name| name.starts_with("org.kde.kwalletd"));
    let name = has_wallet.then_some("KWallet").or(names.iter().any(|name| name == SECRETS).then_some("Secret Service"));
    Some(KeyringState { name: name?, is_locked: None })
}

async fn service_state(connection: &Connection) -> Option<KeyringState> {
    is_running(connection, SECRETS).await.ok().filter(|runs| *runs)?;
    let is_locked = async {
        let path = "/org/freedesktop/secrets/aliases/default";
        let collection = Proxy::new(connection, SECRETS, path, "org.freedesktop.Secret.Collection").await.ok()?;
        collection.get_property::<bool>("Locked").await.ok()
    };
    Some(KeyringState { name: "Secret Service", is_locked: is_locked.await })
}

async fn wallet_state(connection: &Connection) -> Option<KeyringState> {
    for daemon in WALLET_DAEMONS {
        let bus_name = format!("org.kde.{daemon}");
        if is_running(connection, &bus_name).await.unwrap_or_default() {
            let is_open = async {
                let wallets = Proxy::new(connection, bus_name, format!("/modules/{daemon}"), "org.kde.KWallet").await?;
                let wallet: String = wallets.call("networkWallet", &()).await?;
                wallets.call::<_, _, bool>("isOpen", &wallet).await
            };
            return Some(KeyringState { name: "KWallet", is_locked: is_open.await.ok().map(|is_open| !is_open) });
        }
    }
    None
}

async fn bus(connection: &Connection) -> zbus::Result<Proxy<'_>> {
    Proxy::new(connection, "org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus").await
}

async fn is_running(connection: &Connection, name: &str) -> zbus::Result<bool> {
    bus(connection).await?.call("NameHasOwner", &name).await
}

async fn read_password(wallets: &Proxy<'_>, wallet: &str, name: &str) -> zbus::Result<Option<Bytes>> {
    let no_window = 0_i64;
    let handle: i32 = wallets.call("open", &(wallet, no_window, APPLICATION)).await?;
    if handle < 0 {
        return Ok(None);
    }
    let entry = (handle, format!("{name} Keys"), format!("{name} Safe Storage"), APPLICATION);
    let password = wallets.call::<_, _, String>("readPassword", &entry).await.map(|it| Zeroizing::new(it.into_bytes()));
    // The password is good whether or not the wallet closes.
    let _ = wallets.call::<_, _, i32>("close", &(handle, false, APPLICATION)).await;
    password.map(Some)
}
