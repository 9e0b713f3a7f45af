//! Fuzz targets. Each module's `run` takes any bytes, and panics if the product breaks one of its promises.

pub mod codecs;
pub mod cookies;
pub mod har;
mod page;
pub mod rows;
pub mod selectors;
pub mod snapshot_bytes;
pub mod snapshot_structured;
pub mod updates;

/// Makes a target's program. Under cargo-fuzz it is a fuzzer; otherwise it runs the files that it is given.
#[macro_export]
macro_rules! entry_point {
    ($target:ident) => {
        libfuzzer_sys::fuzz_target!(|input: &[u8]| $crate::$target::run(input));

        #[cfg(not(fuzzing))]
        fn main() -> std::io::Result<()> {
            for file in std::env::args_os().skip(1) {
                println!("{}", file.display());
                $crate::$target::run(&std::fs::read(file)?);
            }
            Ok(())
        }
    };
}
