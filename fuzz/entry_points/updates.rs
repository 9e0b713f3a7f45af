//! The program of the `updates` target.

#![cfg_attr(fuzzing, no_main)]

tabwire_fuzz::entry_point!(updates);
