//! Private means an access list that names only this user and the system, and inherits nothing.

#![allow(unsafe_code, reason = "the standard library has no access lists")]

use std::{
    ffi::{OsStr, c_void},
    fs::{File, OpenOptions},
    io::{self, ErrorKind},
    os::windows::{
        ffi::OsStrExt,
        fs::OpenOptionsExt,
        io::{AsRawHandle, BorrowedHandle, FromRawHandle, OwnedHandle},
    },
    path::{Component, Path, Prefix},
    ptr::{null, null_mut},
};

use windows_sys::Win32::{
    Foundation::{GENERIC_READ, GENERIC_WRITE, INVALID_HANDLE_VALUE, LocalFree},
    Security::{
        ACCESS_ALLOWED_ACE, ACL,
        Authorization::{
            ConvertSidToStringSidW, ConvertStringSecurityDescriptorToSecurityDescriptorW, GetSecurityInfo,
            SDDL_REVISION_1, SE_FILE_OBJECT, SetSecurityInfo,
        },
        DACL_SECURITY_INFORMATION, GetAce, GetSecurityDescriptorDacl, GetTokenInformation, OWNER_SECURITY_INFORMATION,
        PROTECTED_DACL_SECURITY_INFORMATION, PSID, SECURITY_ATTRIBUTES, TOKEN_QUERY, TOKEN_USER, TokenUser,
    },
    Storage::FileSystem::{
        CREATE_NEW, CreateDirectoryW, CreateFileW, FILE_ATTRIBUTE_NORMAL, FILE_FLAG_BACKUP_SEMANTICS,
        FILE_SHARE_DELETE, FILE_SHARE_READ, FILE_SHARE_WRITE, READ_CONTROL, WRITE_DAC,
    },
    System::Threading::{GetCurrentProcess, OpenProcessToken},
};

/// The account of Windows itself, which backups and virus scanners run under.
const SYSTEM: &str = "S-1-5-18";
/// The type of an entry that only takes rights away.
const ACCESS_DENIED_ACE: u8 = 1;

/// Memory that Windows has allocated for us.
#[derive(Debug)]
struct Local(*mut c_void);

impl Drop for Local {
    fn drop(&mut self) {
        // SAFETY: the pointer is null or comes from `LocalAlloc`, and only this value owns it.
        unsafe { LocalFree(self.0) };
    }
}

/// A security descriptor that makes this user the owner of a new object, and lets no other user open it.
#[derive(Debug)]
pub struct Descriptor(Local);

impl Descriptor {
    /// The descriptor for the user that this process runs as.
    ///
    /// # Errors
    /// If the user cannot be told.
    pub fn new() -> io::Result<Self> {
        let user = current_user()?;
        // `P` inherits nothing from above, `OICI` passes the entry on to a folder's content, and `FA` is full access.
        let text = wide(format!("O:{user}D:P(A;OICI;FA;;;{user})(A;OICI;FA;;;{SYSTEM})").as_ref());
        let mut made = Local(null_mut());
        // SAFETY: the text ends with a zero, and the call writes one pointer.
        check(unsafe {
            ConvertStringSecurityDescriptorToSecurityDescriptorW(
                text.as_ptr(),
                SDDL_REVISION_1,
                &mut made.0,
                null_mut(),
            )
        })?;
        Ok(Self(made))
    }

    /// What a call that creates an object takes. It points into this descriptor, and must not outlive it.
    pub fn attributes(&self) -> SECURITY_ATTRIBUTES {
        let length = size_of::<SECURITY_ATTRIBUTES>() as u32;
        SECURITY_ATTRIBUTES { nLength: length, lpSecurityDescriptor: self.0.0, bInheritHandle: 0 }
    }
}

/// Whether this user owns an open file or pipe.
///
/// # Errors
/// If its owner cannot be read.
pub fn is_ours(handle: BorrowedHandle<'_>) -> io::Result<bool> {
    let (mut owner, mut holder) = (null_mut(), Local(null_mut()));
    let (handle, wanted) = (handle.as_raw_handle(), OWNER_SECURITY_INFORMATION);
    // SAFETY: the handle is open, and `owner` points into `holder`, which outlives its use.
    unsafe {
        let (group, list, audits) = (null_mut(), null_mut(), null_mut());
        status(GetSecurityInfo(handle, SE_FILE_OBJECT, wanted, &mut owner, group, list, audits, &mut holder.0))?;
        Ok(!owner.is_null() && spelt(owner)? == current_user()?)
    }
}

pub(crate) fn open(options: &mut OpenOptions, path: &Path) -> io::Result<File> {
    match create_new(path) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists && !path.exists() => Err(error),
        _ => options.open(path),
    }
}

pub(crate) fn create_new(path: &Path) -> io::Result<File> {
    let (name, descriptor) = (long_name(path)?, Descriptor::new()?);
    let (access, sharing) = (GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE);
    let attributes = descriptor.attributes();
    // SAFETY: the name ends with a zero, the descriptor outlives the call, and a valid handle is new and ours alone.
    unsafe {
        match CreateFileW(name.as_ptr(), access, sharing, &attributes, CREATE_NEW, FILE_ATTRIBUTE_NORMAL, null_mut()) {
            INVALID_HANDLE_VALUE => Err(io::Error::last_os_error()),
            handle => Ok(File::from_raw_handle(handle)),
        }
    }
}

pub(crate) fn create_dir(path: &Path) -> io::Result<()> {
    let (name, descriptor) = (long_name(path)?, Descriptor::new()?);
    // SAFETY: the name ends with a zero, and the descriptor outlives the call.
    check(unsafe { CreateDirectoryW(name.as_ptr(), &descriptor.attributes()) })
}

pub(crate) fn restrict(path: &Path) -> io::Result<()> {
    let (file, descriptor) = (open_for(READ_CONTROL | WRITE_DAC, path)?, Descriptor::new()?);
    let (mut list, mut is_present, mut is_default) = (null_mut(), 0, 0);
    let changed = DACL_SECURITY_INFORMATION | PROTECTED_DACL_SECURITY_INFORMATION;
    // SAFETY: the handle is open, and `list` points into the descriptor, which outlives both calls.
    unsafe {
        check(GetSecurityDescriptorDacl(descriptor.0.0, &mut is_present, &mut list, &mut is_default))?;
        status(SetSecurityInfo(file.as_raw_handle(), SE_FILE_OBJECT, changed, null_mut(), null_mut(), list, null()))
    }
}

pub(crate) fn is_private(path: &Path) -> io::Result<bool> {
    let (file, user) = (open_for(READ_CONTROL, path)?, current_user()?);
    let (mut list, mut holder) = (null_mut::<ACL>(), Local(null_mut()));
    let (handle, wanted) = (file.as_raw_handle(), DACL_SECURITY_INFORMATION);
    // SAFETY: the handle is open, and the list and its entries point into `holder`, which outlives their use. An entry
    // is read past its header only if its type says that it is an `ACCESS_ALLOWED_ACE`.
    unsafe {
        let (owner, group, audits) = (null_mut(), null_mut(), null_mut());
        status(GetSecurityInfo(handle, SE_FILE_OBJECT, wanted, owner, group, &mut list, audits, &mut holder.0))?;
        // No list at all lets everybody in.
        if list.is_null() {
            return Ok(false);
        }
        for index in 0..(*list).AceCount {
            let mut entry = null_mut();
            check(GetAce(list, index.into(), &mut entry))?;
            let entry = entry.cast::<ACCESS_ALLOWED_ACE>();
            let is_harmless = match (*entry).Header.AceType {
                0 => [&*user, SYSTEM].contains(&&*spelt((&raw mut (*entry).SidStart).cast())?),
                other => other == ACCESS_DENIED_ACE,
            };
            if !is_harmless {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// Opens a file or a folder.
fn open_for(access: u32, path: &Path) -> io::Result<File> {
    File::options().access_mode(access).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)
}

/// The security identifier of the user that this process runs as.
fn current_user() -> io::Result<String> {
    // A `TOKEN_USER` with the longest identifier has 84 bytes, and the words give it its alignment.
    let (mut token, mut buffer, mut used) = (null_mut(), [0_u64; 16], 0);
    let (start, size) = (buffer.as_mut_ptr(), size_of_val(&buffer) as u32);
    // SAFETY: the token is new and ours alone, and the second call fills the buffer with a `TOKEN_USER`.
    unsafe {
        check(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token))?;
        let token = OwnedHandle::from_raw_handle(token);
        check(GetTokenInformation(token.as_raw_handle(), TokenUser, start.cast(), size, &mut used))?;
        spelt((*start.cast::<TOKEN_USER>()).User.Sid)
    }
}

/// # Safety
/// `sid` must point to a security identifier.
unsafe fn spelt(sid: PSID) -> io::Result<String> {
    let mut text = null_mut();
    // SAFETY: the call allocates a text that ends with a zero.
    unsafe {
        check(ConvertSidToStringSidW(sid, &mut text))?;
        let _owned = Local(text.cast());
        let units: Vec<_> = (0..).map(|index| *text.add(index)).take_while(|unit| *unit != 0).collect();
        Ok(String::from_utf16_lossy(&units))
    }
}

/// A path in the `\\?\` form, which has no limit of 260 characters.
fn long_name(path: &Path) -> io::Result<Vec<u16>> {
    let path = std::path::absolute(path)?;
    let (lead, replaced) = match path.components().next() {
        Some(Component::Prefix(prefix)) if matches!(prefix.kind(), Prefix::Disk(_)) => (r"\\?\", 0),
        Some(Component::Prefix(prefix)) if matches!(prefix.kind(), Prefix::UNC(..)) => (r"\\?\UNC", 1),
        _ => ("", 0),
    };
    Ok(lead.encode_utf16().chain(wide(path.as_os_str()).into_iter().skip(replaced)).collect())
}

fn wide(text: &OsStr) -> Vec<u16> {
    text.encode_wide().chain([0]).collect()
}

fn check(has_succeeded: i32) -> io::Result<()> {
    if has_succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

fn status(code: u32) -> io::Result<()> {
    if code == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(code.cast_signed())) }
}
