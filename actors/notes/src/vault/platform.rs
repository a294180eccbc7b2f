//! The file operations that differ between systems.

use std::io::{self, ErrorKind};

use cap_std::fs::{Dir, File, OpenOptions};

/// Options under which opening a FIFO or a device returns at once.
#[cfg(unix)]
pub fn without_waiting() -> OpenOptions {
    use cap_std::fs::OpenOptionsExt;
    use rustix::fs::OFlags;
    OpenOptions::new().custom_flags((OFlags::NONBLOCK | OFlags::NOCTTY).bits().cast_signed()).clone()
}

#[cfg(not(unix))]
pub fn without_waiting() -> OpenOptions {
    OpenOptions::new()
}

/// Whether the file's owner, or its file system, keeps this user from writing it.
#[cfg(unix)]
pub fn denies_writing(folder: &Dir, name: &str) -> bool {
    use rustix::fs::{Access, AtFlags, accessat};
    use rustix::io::Errno;
    matches!(
        accessat(folder, name, Access::WRITE_OK, AtFlags::empty()),
        Err(Errno::ACCESS | Errno::PERM | Errno::ROFS)
    )
}

#[cfg(not(unix))]
pub fn denies_writing(folder: &Dir, name: &str) -> bool {
    folder
        .open_with(name, OpenOptions::new().write(true))
        .is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
}

/// Makes the folder's list of names durable. Windows has no such call; NTFS journals its renames.
pub fn sync_folder(folder: &Dir) -> io::Result<()> {
    if cfg!(windows) {
        return Ok(());
    }
    match folder.open(".")?.sync_all() {
        // Some network file systems cannot sync a folder.
        Err(error) if is_unsupported(&error) => Ok(()),
        outcome => outcome,
    }
}

/// Gives `new` the permissions of `old` and, as far as this user may, its owner and extended
/// attributes, which hold access lists and file-manager tags.
pub fn inherit(new: &File, old: &File) -> io::Result<()> {
    let metadata = old.metadata()?;
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use cap_std::fs::MetadataExt;
        use rustix::fs::{XattrFlags, fgetxattr, flistxattr, fsetxattr};
        const ATTRIBUTE_BYTES_MAX: usize = 64 << 10;

        let _ = std::os::unix::fs::fchown(new, None, Some(metadata.gid()));
        let _ = std::os::unix::fs::fchown(new, Some(metadata.uid()), None);
        let mut names = vec![0; ATTRIBUTE_BYTES_MAX];
        let length = flistxattr(old, &mut names[..]).unwrap_or(0);
        for name in names[..length].split(|&byte| byte == 0).filter(|name| !name.is_empty()) {
            let mut value = vec![0; ATTRIBUTE_BYTES_MAX];
            if let Ok(length) = fgetxattr(old, name, &mut value[..]) {
                let _ = fsetxattr(new, name, &value[..length], XattrFlags::empty());
            }
        }
    }
    let wanted = metadata.permissions();
    // File systems with fixed permissions refuse to set any, even the same ones.
    if new.metadata()?.permissions() == wanted { Ok(()) } else { new.set_permissions(wanted) }
}

/// Swaps two files in one step. `false` means that this system or file system cannot.
pub fn swap(folder: &Dir, one: &str, other: &str) -> io::Result<bool> {
    rename_with(Rename::Swap, folder, one, folder, other)
}

/// Renames a file or folder, failing with `AlreadyExists` if the new name is taken.
pub fn rename_new(from_folder: &Dir, from: &str, to_folder: &Dir, to: &str) -> io::Result<()> {
    if rename_with(Rename::NoReplace, from_folder, from, to_folder, to)? {
        return Ok(());
    }
    match from_folder.hard_link(from, to_folder, to) {
        Ok(()) => from_folder.remove_file(from),
        Err(_) if to_folder.symlink_metadata(to).is_ok() => Err(ErrorKind::AlreadyExists.into()),
        // Folders cannot be linked, and nor can files on FAT.
        Err(_) => from_folder.rename(from, to_folder, to),
    }
}

enum Rename {
    Swap,
    NoReplace,
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn rename_with(how: Rename, from_folder: &Dir, from: &str, to_folder: &Dir, to: &str) -> io::Result<bool> {
    use rustix::fs::{RenameFlags, renameat_with};
    let flags = match how {
        Rename::Swap => RenameFlags::EXCHANGE,
        Rename::NoReplace => RenameFlags::NOREPLACE,
    };
    match renameat_with(from_folder, from, to_folder, to, flags) {
        Ok(()) => Ok(true),
        Err(errno) if errno == rustix::io::Errno::NOTSUP || is_unsupported(&errno.into()) => Ok(false),
        Err(errno) => Err(errno.into()),
    }
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn rename_with(_: Rename, _: &Dir, _: &str, _: &Dir, _: &str) -> io::Result<bool> {
    Ok(false)
}

fn is_unsupported(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::InvalidInput)
}
