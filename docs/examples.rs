#![doc = include_str!("extending.md")]
