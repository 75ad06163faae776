//! The Python literals of an NPY header.

const MAX_DEPTH: usize = 32;

pub(super) enum Literal {
    Text(String),
    /// A whole number, `True` or `False`.
    Word(String),
    /// A tuple, a list, or a dictionary's keys and values in turn.
    List(Vec<Literal>),
}

impl Literal {
    pub fn parse(mut text: &str) -> Option<Literal> {
        Literal::next(&mut text, 0)
    }

    fn next(text: &mut &str, depth: usize) -> Option<Literal> {
        let mut chars = text.chars();
        match chars.next()? {
            '(' | '[' | '{' if depth < MAX_DEPTH => {
                *text = chars.as_str();
                let mut items = Vec::new();
                loop {
                    *text = text.trim_start_matches([' ', ',', ':']);
                    if let Some(rest) = text.strip_prefix([')', ']', '}']) {
                        *text = rest;
                        return Some(Literal::List(items));
                    }
                    items.push(Literal::next(text, depth + 1)?);
                }
            }
            quote @ ('\'' | '"') => {
                let mut own = String::new();
                while let Some(c) = Some(chars.next()?).filter(|&c| c != quote) {
                    own.push(if c == '\\' { chars.next()? } else { c });
                }
                *text = chars.as_str();
                Some(Literal::Text(own))
            }
            // Python 2 marks Unicode text.
            'u' if chars.as_str().starts_with('\'') => {
                *text = chars.as_str();
                Literal::next(text, depth)
            }
            _ => {
                let (word, rest) = text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric())?);
                *text = rest;
                (!word.is_empty()).then(|| Literal::Word(word.to_owned()))
            }
        }
    }

    pub fn items(&self) -> Option<&[Literal]> {
        if let Literal::List(items) = self { Some(items) } else { None }
    }

    /// A dictionary's value.
    pub fn get(&self, key: &str) -> Option<&Literal> {
        self.items()?.chunks_exact(2).find_map(|pair| match pair {
            [Literal::Text(own), value] if own == key => Some(value),
            _ => None,
        })
    }

    /// A tuple of lengths.
    pub fn shape(&self) -> Option<Vec<usize>> {
        let length = |item: &Literal| match item {
            Literal::Word(word) => word.trim_end_matches('L').parse().ok(),
            _ => None,
        };
        self.items()?.iter().map(length).collect()
    }
}
