//! Changes PTX a token or a line at a time, so that much of the result still gets past the parser.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use fastrand::Rng;

use super::files;

const EDGE_NUMBERS: &str = "0 1 2 3 4 7 8 15 16 31 32 33 63 64 255 1024 65536 524288 2147483647 2147483648 \
    4294967295 4294967296 9223372036854775807 18446744073709551615 -1 -4 0f7F800000 0d7FF8000000000000 1.5";

pub struct Mutator {
    /// Every word that the translator's source compares anything with.
    words: Vec<String>,
    /// The seeds' lines.
    lines: Vec<String>,
}

/// Names, numbers and dotted words whole, and everything else by the character.
pub fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    let continues = |c: char| c.is_ascii_alphanumeric() || "_$".contains(c);
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let tail = &text[first.len_utf8()..];
        let is_word = continues(first) || ".%".contains(first);
        let rest = if is_word { tail.trim_start_matches(continues) } else { tail };
        let token = &text[..text.len() - rest.len()];
        text = rest;
        Some(token)
    })
}

/// Tokens of one class can often stand for each other.
fn class(token: &str) -> char {
    match token.chars().next().unwrap_or_default() {
        '0'..='9' => '0',
        'a'..='z' | 'A'..='Z' | '_' => 'a',
        other => other,
    }
}

impl Mutator {
    pub fn new(repository: &Path) -> Self {
        let mut words = BTreeSet::new();
        for path in files(&repository.join("ptx-to-spirv/src"), "rs") {
            let source = fs::read_to_string(path).unwrap();
            let quoted = source.split('"').map(|word| word.trim_start_matches(['.', '%']));
            let is_word =
                |word: &&str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || c == '_');
            words.extend(quoted.filter(is_word).map(str::to_owned));
        }
        let seeds = String::from_utf8(super::ptx::seeds(repository).join(&b'\n')).unwrap();
        let lines: BTreeSet<_> = seeds.split_inclusive('\n').map(str::to_owned).collect();
        Self { words: words.into_iter().collect(), lines: lines.into_iter().collect() }
    }

    pub fn mutate(&self, input: &[u8], random: &mut Rng) -> Vec<u8> {
        let text = String::from_utf8_lossy(input);
        let mut lines: Vec<String> = text.split_inclusive('\n').map(str::to_owned).collect();
        if lines.is_empty() {
            return Vec::new();
        }
        let [here, there] = [(); 2].map(|()| random.usize(..lines.len()));
        match random.u8(..12) {
            0 => drop(lines.remove(here)),
            1 => lines.swap(here, there),
            2 => lines.insert(here, lines[there].clone()),
            3 => lines.insert(here, random.choice(&self.lines).unwrap().clone()),
            4 => lines[here] = format!("@{} {}", register("%p", &text, random), lines[here]),
            5 => {
                let label = format!("$to{}", random.u16(..));
                lines[here] = format!("@{} bra {label};\n{}", register("%p", &text, random), lines[here]);
                lines[there].insert_str(0, &format!("{label}:\n"));
            }
            _ => lines[here] = self.change_token(&lines[here], &text, random),
        }
        lines.concat().into_bytes()
    }

    fn change_token(&self, line: &str, text: &str, random: &mut Rng) -> String {
        let mut tokens: Vec<String> = tokens(line).map(str::to_owned).collect();
        let words: Vec<_> = (0..tokens.len())
            .filter(|&index| tokens[index].len() > 1 || class(&tokens[index]) == '0')
            .collect();
        let Some(index) = random.choice(words) else { return line.to_owned() };
        let word = random.choice(&self.words).unwrap();
        tokens[index] = match (class(&tokens[index]), random.u8(..6)) {
            ('0', _) | ('%', 0) => {
                random.choice(EDGE_NUMBERS.split_whitespace().collect::<Vec<_>>()).unwrap().to_owned()
            }
            ('.', 0) => String::new(),
            ('.' | 'a', 1) => format!("{}.{word}", tokens[index]),
            ('a', 2) => word.clone(),
            (start @ ('.' | '%'), 2) => format!("{start}{word}"),
            ('%', 3 | 4) => {
                register(tokens[index].trim_end_matches(|c: char| c.is_ascii_digit()), text, random)
            }
            (wanted, _) => {
                let alike: Vec<_> = self::tokens(text).filter(|token| class(token) == wanted).collect();
                random.choice(alike).unwrap_or_default().to_owned()
            }
        };
        tokens.concat()
    }
}

/// A register of the text with this prefix.
fn register(prefix: &str, text: &str, random: &mut Rng) -> String {
    let is_numbered =
        |token: &&str| token.strip_prefix(prefix).is_some_and(|rest| rest.parse::<u32>().is_ok());
    random.choice(tokens(text).filter(is_numbered).collect::<Vec<_>>()).unwrap_or(prefix).to_owned()
}
