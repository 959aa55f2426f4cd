//! Reads `.loc` and `.file`. Parsing skips them, since they are wanted only once a kernel has faulted.

use super::Extent;
use super::lexer::Token;
use super::parser::Parser;
use crate::error::Position;

/// Internal: a line of the program that the PTX was compiled from.
#[derive(Clone, Debug)]
pub struct SourceLine {
    /// As the PTX spells it, without the quotes.
    pub file: String,
    /// From 1.
    pub line: u32,
}

/// What the last `.loc` before a position in a function says, with its `inlined_at`.
pub fn source_lines(text: &str, function: &Extent, position: Position) -> Vec<SourceLine> {
    let (mut parser, mut places) =
        (Parser::new(&text[function.bytes.clone()], function.position), Vec::new());
    while parser.token != Token::End && parser.position() <= position {
        match parser.advance() {
            ".loc" => places.clear(),
            "inlined_at" => {}
            _ => continue,
        }
        places.extend(parser.count().ok().zip(parser.count().ok()));
    }
    // Line zero marks code that has no line.
    places.retain(|&(_, line)| line != 0);
    places
        .into_iter()
        .filter_map(|(file, line)| Some(SourceLine { file: file_name(text, file)?, line }))
        .collect()
}

fn file_name(text: &str, number: u32) -> Option<String> {
    let mut parser = Parser::new(text, Position::default());
    while parser.token != Token::End {
        if parser.advance() == ".file" && parser.count().ok() == Some(number) {
            // Old compilers give the folder and the name apart.
            let parts = std::iter::from_fn(|| parser.take(Token::String, "a file name").ok());
            return Some(parts.map(|part| part.trim_matches('"')).collect::<Vec<_>>().join("/"));
        }
    }
    None
}
