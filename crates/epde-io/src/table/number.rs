//! Numbers with either decimal mark, and with or without grouped thousands.

const SPACES: [char; 4] = [' ', '\u{a0}', '\u{202f}', '\''];

/// The decimal mark. The other one may group thousands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mark {
    Point,
    Comma,
}

impl Mark {
    pub fn parse(self, text: &str) -> Option<f64> {
        let (mark, other) = match self {
            Mark::Point => ('.', ','),
            Mark::Comma => (',', '.'),
        };
        if (self == Mark::Point || !text.contains(other))
            && let Ok(number) = text.parse()
        {
            return Some(number);
        }
        let text = text.replace('−', "-").replace(['D', 'd'], "e");
        let (whole, fraction) = text.split_once(mark).unwrap_or((&text, ""));
        let groups: Vec<_> = whole.split(|c| c == other || SPACES.contains(&c)).collect();
        if fraction.contains(other) || !are_thousands(&groups) {
            return None;
        }
        let point = if text.contains(mark) { "." } else { "" };
        format!("{}{point}{fraction}", groups.concat()).parse().ok()
    }

    /// The one mark with which the text is a number, if there is just one.
    pub fn shown_by(text: &str) -> Option<Mark> {
        if !text.contains([',', '.']) {
            return None;
        }
        match (Mark::Point.parse(text), Mark::Comma.parse(text)) {
            (Some(_), None) => Some(Mark::Point),
            (None, Some(_)) => Some(Mark::Comma),
            _ => None,
        }
    }
}

pub(super) fn is_number(text: &str) -> bool {
    Mark::Point.parse(text).or_else(|| Mark::Comma.parse(text)).is_some()
}

fn are_thousands(groups: &[&str]) -> bool {
    let [first, rest @ ..] = groups else {
        return false;
    };
    let first = first.trim_start_matches(['-', '+']);
    let is_group = |group: &&str| group.len() == 3 && group.bytes().all(|b| b.is_ascii_digit());
    let leads = (1..=3).contains(&first.len()) && !first.starts_with('0');
    rest.is_empty() || (leads && rest.iter().all(is_group))
}
