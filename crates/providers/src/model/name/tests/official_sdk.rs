use std::{path::Path, process::Command};

use serde_json::{Value, json};

use super::*;

/// The SDK's models come from TypeSafe's OpenAPI file, so this ties both the stand-in and our client to the real API.
#[tokio::test]
async fn the_official_sdk_accepts_our_requests_and_the_stand_ins_replies() {
    let (models, mut query) = (Models::start(), shop());
    models.favour("Cart");
    let classifier = classifier("typesafe", &access(&models));
    classifier.classify(&query).await.unwrap();
    query.screenshot = Some(JPEG.into());
    classifier.classify(&query).await.unwrap();

    let python = if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" };
    let python = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/python").join(python);
    let output = Command::new(python)
        .args(["-c", include_str!("official_sdk.py"), &models.url(), Models::KEY, &json!(models.bodies()).to_string()])
        .env("no_proxy", "127.0.0.1")
        .output()
        .expect("`cargo xtask setup` has installed typesafe-sdk");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let seen: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(seen, json!({"requests": 2, "choice": "cart", "probability": 0.9, "noul": 0.9}));
}
