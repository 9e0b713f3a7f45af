//! Keeps a token where other users of the machine cannot read it.

use std::{env, fs::File, io, io::Write};

fn main() -> io::Result<()> {
    let folder = tabwire_private::temp_dir("token-", &env::temp_dir())?;
    let path = folder.path().join("token.txt");
    tabwire_private::open(File::options().write(true), &path)?.write_all(b"secret")?;
    println!("{} is private: {}", path.display(), tabwire_private::is_private(&path)?);
    Ok(())
}
