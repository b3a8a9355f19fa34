//! Numbers, addresses and hashes to and from text, without `core::fmt`, which is heavy in wasm.

use alloy_primitives::{Address, B256, hex};

pub fn join(parts: &[&str]) -> String {
    let mut joined = String::new();
    for part in parts {
        joined.push_str(part);
    }
    joined
}

/// The text before and after the first `separator`, which is ASCII. With none, all of it is before.
pub fn cut(text: &str, separator: u8) -> (&str, &str) {
    let length = text.bytes().take_while(|byte| *byte != separator).count();
    (text.get(..length).unwrap_or(""), text.get(length + 1..).unwrap_or(""))
}

/// One string of words weighs far less in wasm than a table of pointers to them.
pub fn nth_word(words: &str, index: usize) -> &str {
    cut((0..index).fold(words, |rest, _| cut(rest, b' ').1), b' ').0
}

/// Lower-case hex with `0x`.
pub fn hex(bytes: &[u8]) -> String {
    hex::encode_prefixed(bytes)
}

/// EIP-55 mixed case.
pub fn checksummed(address: &Address) -> String {
    address.to_checksum_buffer(None).as_str().into()
}

fn digits(mut value: u64, radix: u64, min_length: usize) -> String {
    let mut text = String::new();
    while value > 0 || text.len() < min_length {
        text.insert(0, b"0123456789abcdef"[(value % radix) as usize & 15].into());
        value /= radix;
    }
    text
}

pub fn number(value: u64) -> String {
    digits(value, 10, 1)
}

pub fn zero_padded(value: u64, length: usize) -> String {
    digits(value, 10, length)
}

/// A JSON-RPC quantity.
pub fn quantity(value: u64) -> String {
    join(&["0x", &digits(value, 16, 1)])
}

/// Saturates: a balance beyond 64 bits is simply enough.
pub(super) fn parse_digits(text: &[u8], radix: u32) -> Option<u64> {
    let mut value = 0u64;
    for &byte in text {
        let digit = char::from(byte).to_digit(radix)?;
        value = value.saturating_mul(radix.into()).saturating_add(digit.into());
    }
    (!text.is_empty()).then_some(value)
}

pub fn decimal(text: &str) -> Option<u64> {
    parse_digits(text.as_bytes(), 10)
}

pub(super) fn after_0x(text: &str) -> Option<&[u8]> {
    match text.as_bytes() {
        [b'0', b'x' | b'X', digits @ ..] => Some(digits),
        _ => None,
    }
}

pub fn hex_number(text: &str) -> Option<u64> {
    parse_digits(after_0x(text)?, 16)
}

#[inline(never)]
fn decode(digits: &[u8], bytes: &mut [u8]) -> Option<()> {
    // The decoder would skip a second `0x`.
    (digits.len() == bytes.len() * 2).then_some(())?;
    hex::decode_to_slice(digits, bytes).ok()
}

pub fn address(text: &str) -> Option<Address> {
    let mut address = Address::ZERO;
    decode(after_0x(text)?, address.as_mut_slice())?;
    Some(address)
}

pub fn hash(text: &str) -> Option<B256> {
    let mut hash = B256::ZERO;
    decode(after_0x(text)?, hash.as_mut_slice())?;
    Some(hash)
}

/// The first transaction hash in text as people write one down: in either case, with or without
/// `0x`, behind a label, or in an explorer link.
pub fn find_hash(text: &str) -> Option<B256> {
    let mut hash = B256::ZERO;
    text.as_bytes()
        .split(|byte| !byte.is_ascii_hexdigit())
        .find_map(|run| decode(run, hash.as_mut_slice()))?;
    Some(hash)
}

/// Outside text, fit to show: bounded, and free of control and direction-changing characters.
pub fn tidy(text: &str, max_chars: usize) -> String {
    let mut tidy = String::new();
    let mut room = max_chars;
    for c in text.chars() {
        let hidden = matches!(c, '\0'..='\x1f' | '\x7f'..='\u{9f}' | '\u{61c}' | '\u{200e}' | '\u{200f}'
            | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if !hidden && room > 0 {
            tidy.push(c);
            room -= 1;
        }
    }
    tidy
}

/// Whether `text` holds the lower-case `word`, in any case.
pub fn mentions(text: &str, word: &str) -> bool {
    let word = word.as_bytes();
    (0..text.len()).any(|start| {
        let found = text.as_bytes().get(start..start + word.len());
        found.is_some_and(|found| found.eq_ignore_ascii_case(word))
    })
}

/// The host of a URL. The rest may hold an API key, so only this is ever shown.
pub fn host_of(url: &str) -> String {
    let after_scheme = cut(cut(url, b'/').1, b'/').1;
    b"/?#".iter().fold(after_scheme, |host, end| cut(host, *end).0).into()
}
