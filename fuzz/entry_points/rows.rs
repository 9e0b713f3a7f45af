//! The program of the `rows` target.

#![cfg_attr(fuzzing, no_main)]

tabwire_fuzz::entry_point!(rows);
