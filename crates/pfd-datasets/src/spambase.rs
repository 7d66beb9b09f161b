//! The built-in table. `data/README.md` credits it and says where the copy comes from.

use std::io::Read;

use crate::Table;
use crate::read::Reading;

const TEXT: &str = include_str!("../data/spambase.data");

/// The frequencies of 48 words and 6 characters, then 3 statistics of runs of capital letters.
const FEATURE_NAMES: &str = "\
    make address all num3d our over remove internet order mail receive will people report \
    addresses free business email you credit your font num000 money hp hpl george num650 lab labs \
    telnet num857 data num415 num85 technology num1999 parts pm direct cs meeting original project \
    re edu table conference \
    charSemicolon charRoundbracket charSquarebracket charExclamation charDollar charHash \
    capitalAve capitalLong capitalTotal";

impl Table {
    /// Spambase: 4601 e-mails with 57 features, sorted so that the 1813 labelled 1, spam, come first.
    ///
    /// By Hopkins, Reeber, Forman and Suermondt (1999), <https://doi.org/10.24432/C53G6X>,
    /// under CC BY 4.0.
    pub fn spambase() -> Self {
        let header = format!("{},spam\n", FEATURE_NAMES.replace(' ', ","));
        Self::read(header.as_bytes().chain(TEXT.as_bytes()), &Reading::default())
            .expect("the built-in table is plain CSV")
    }
}
