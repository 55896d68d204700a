//! What has changed between two states, read from their `Debug` texts.
//!
//! A derived `Debug` writes nested brackets, so both texts are split at their outermost commas, and the parts that differ
//! are split in turn. Whatever cannot be read so is shown whole, as is a value that is shorter than the list of its changes.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

/// A state up to this long is easier to read whole, unless its fields have names.
const SHORT: usize = 40;

/// Values that are nested more deeply are shown whole, which bounds the time and the stack.
const MAX_NESTING: usize = 12;

/// The text for a step from one state to another.
pub(super) fn changes(old: &str, new: &str) -> String {
    let has_names = Compound::of(new).is_some_and(|it| it.is_struct());
    if new.len() <= SHORT && !has_names {
        return new.into();
    }
    let parts = changed_parts("", old, new, MAX_NESTING);
    match parts {
        Some(parts) if parts.is_empty() => "no change".into(),
        Some(parts) if has_names || text_len(&parts) < new.len() => parts.join("; "),
        _ => new.into(),
    }
}

/// The shortest way to tell how the value at `path` has changed.
fn describe(path: &str, old: &str, new: &str, nesting: usize) -> Vec<String> {
    if old == new {
        return Vec::new();
    }
    let whole = format!("{path} = {new}");
    let parts = nesting.checked_sub(1).and_then(|less| changed_parts(path, old, new, less));
    parts.filter(|parts| text_len(parts) <= whole.len()).unwrap_or_else(|| alloc::vec![whole])
}

fn text_len(parts: &[String]) -> usize {
    parts.iter().map(|part| part.len() + 2).sum::<usize>().saturating_sub(2)
}

/// The changes inside a value, if both texts are of one compound type.
fn changed_parts(path: &str, old: &str, new: &str, nesting: usize) -> Option<Vec<String>> {
    let (old, new) = (Compound::of(old)?, Compound::of(new)?);
    if (old.name, old.bracket) != (new.name, new.bracket) {
        return None;
    }
    let in_place =
        || (old.items.len() == new.items.len()).then(|| by_position(path, &old, &new, nesting));
    match new.bracket {
        b'(' => in_place(),
        b'[' if has_shifted(&old, &new) => by_membership(path, &old, &new).or_else(in_place),
        b'[' => in_place().or_else(|| by_membership(path, &old, &new)),
        _ => by_key(path, &old, &new, nesting).or_else(|| by_membership(path, &old, &new)),
    }
}

/// Whether records have moved along a list, as in a queue of messages. Small numbers seem to do that by chance.
fn has_shifted(old: &Compound, new: &Compound) -> bool {
    let changed = old.items.iter().zip(&new.items).filter(|(old, new)| old.text != new.text);
    new.items.iter().any(|item| item.text.ends_with([')', ']', '}']))
        && changed.count() > new.against(old).extra.len()
}

/// For a tuple, or a list that has kept its length.
fn by_position(path: &str, old: &Compound, new: &Compound, nesting: usize) -> Vec<String> {
    let pairs = old.items.iter().zip(&new.items).enumerate();
    let changed = pairs.filter(|(_, (old, new))| old.text != new.text);
    let parts = changed.flat_map(|(index, (before, after))| {
        let path = match new.bracket {
            b'[' => format!("{path}[{index}]"),
            _ => format!("{path}.{index}"),
        };
        describe(&path, before.text, after.text, nesting)
    });
    parts.collect()
}

/// For a struct or a map, whose items all have keys of their own.
fn by_key(path: &str, old: &Compound, new: &Compound, nesting: usize) -> Option<Vec<String>> {
    let (before, after, mut parts) = (old.values()?, new.values()?, Vec::new());
    for (key, value) in new.items.iter().filter_map(Item::entry) {
        let path = match (new.is_struct(), path) {
            (true, "") => key.into(),
            (true, _) => format!("{path}.{key}"),
            (false, _) => format!("{path}[{key}]"),
        };
        match before.get(key) {
            Some(earlier) => parts.extend(describe(&path, earlier, value, nesting)),
            None => parts.push(format!("{path} = {value}")),
        }
    }
    let gone = before.keys().filter(|key| !after.contains_key(*key));
    parts.extend(gone.map(|key| told(path, "loses", key)));
    Some(parts)
}

/// For a set, or a list whose other items have kept their order.
fn by_membership(path: &str, old: &Compound, new: &Compound) -> Option<Vec<String>> {
    let (before, after) = (old.against(new), new.against(old));
    let lost = before.extra.iter().map(|item| told(path, "loses", item));
    let gained = after.extra.iter().map(|item| told(path, "gains", item));
    (new.bracket == b'{' || before.shared == after.shared).then(|| lost.chain(gained).collect())
}

fn told(path: &str, verb: &str, item: &str) -> String {
    format!("{path} {verb} {item}").trim_start().into()
}

/// A text such as `Name { key: value, .. }`, `Name(value, ..)`, `[value, ..]` or `{key: value, ..}`.
struct Compound<'a> {
    name: &'a str,
    /// The one that opens it.
    bracket: u8,
    items: Vec<Item<'a>>,
}

struct Item<'a> {
    text: &'a str,
    /// Where the key ends, if there is one.
    colon: Option<usize>,
}

impl<'a> Item<'a> {
    fn entry(&self) -> Option<(&'a str, &'a str)> {
        self.colon.map(|colon| (self.text[..colon].trim(), self.text[colon + 1..].trim()))
    }
}

/// The items of one compound, in their order, by whether another has them too.
#[derive(Default)]
struct Overlap<'a> {
    shared: Vec<&'a str>,
    extra: Vec<&'a str>,
}

impl<'a> Compound<'a> {
    fn of(text: &'a str) -> Option<Self> {
        let text = text.trim();
        let open = text.find(['(', '[', '{', '"', '\''])?;
        let bracket = Some(text.as_bytes()[open]).filter(|it| b"([{".contains(it))?;
        let (mut items, mut depth) = (Vec::new(), 1_usize);
        let (mut at, mut start, mut colon) = (open + 1, open + 1, None);
        while depth > 0 {
            let rest = &text.as_bytes()[at..];
            match *rest {
                [b'(' | b'[' | b'{', ..] => depth += 1,
                [b')' | b']' | b'}', ..] => depth -= 1,
                [b':', b' ', ..] if depth == 1 => colon = colon.or(Some(at)),
                [b'"' | b'\'', ..] => at += literal_len(&text[at..])? - 1,
                [] => return None,
                _ => {}
            }
            if depth == 0 || depth == 1 && rest[0] == b',' {
                let item = text[start..at].trim_start();
                let colon = colon.take().map(|colon| colon - (at - item.len()));
                items.extend((!item.is_empty()).then(|| Item { text: item.trim_end(), colon }));
                start = at + 1;
            }
            at += 1;
        }
        (at == text.len()).then(|| Self { name: text[..open].trim(), bracket, items })
    }

    fn is_struct(&self) -> bool {
        self.bracket == b'{' && !self.name.is_empty()
    }

    /// The value of each key, unless one is repeated or an item has none. A `..` for hidden fields is no item.
    fn values(&self) -> Option<BTreeMap<&'a str, &'a str>> {
        let items = self.items.iter().filter(|item| item.text != ".." || !self.is_struct());
        let values: BTreeMap<_, _> = items.clone().map(Item::entry).collect::<Option<_>>()?;
        (values.len() == items.count()).then_some(values)
    }

    fn against(&self, other: &Self) -> Overlap<'a> {
        let (mut counts, mut overlap) = (BTreeMap::<_, usize>::new(), Overlap::default());
        other.items.iter().for_each(|item| *counts.entry(item.text).or_default() += 1);
        for Item { text, .. } in &self.items {
            match counts.get_mut(text) {
                Some(count @ 1..) => {
                    *count -= 1;
                    overlap.shared.push(text);
                }
                _ => overlap.extra.push(text),
            }
        }
        overlap
    }
}

/// The bytes of the string or character with which `text` begins. A lifetime in a type's name is only its apostrophe.
fn literal_len(text: &str) -> Option<usize> {
    let mut chars = text.char_indices();
    let (_, quote) = chars.next()?;
    if quote == '\'' && !text[1..].starts_with('\\') && text.chars().nth(2) != Some(quote) {
        return Some(1);
    }
    loop {
        match chars.next()? {
            (_, '\\') => _ = chars.next(),
            (at, char) if char == quote => return Some(at + 1),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_names_what_has_changed() {
        let cases = [
            ("x: 1, y: 2", "x: 1, y: 3", "y = 3"),
            ("x: 1, ..", "x: 2, ..", "x = 2"),
            ("x: 1", "x: 1", "no change"),
            ("n: [N { term: 1, up: true }]", "n: [N { term: 2, up: true }]", "n[0].term = 2"),
            ("role: Lead { term: 1 }", "role: Follow { term: 1 }", "role = Follow { term: 1 }"),
            ("t: (100, 200, 300)", "t: (100, 5, 300)", "t.1 = 5"),
            ("s: {1000, 2000, 3000}", "s: {3000, 1000, 2000}", "no change"),
            ("s: {1000, 2000, 3000}", "s: {3000, 1000}", "s loses 2000"),
            ("q: [1000, 1000, 2000]", "q: [1000, 1000, 2000, 1000]", "q gains 1000"),
            ("q: [1000, 2000, 3000]", "q: [3000, 2000, 1000, 4]", "q = [3000, 2000, 1000, 4]"),
            (
                "q: [A(1), Long(2), Long(3)]",
                "q: [Long(2), Long(3), A(4)]",
                "q loses A(1); q gains A(4)",
            ),
            ("a: [1, 2, 3, 0, 0, 0, 0, 0]", "a: [2, 3, 3, 0, 0, 0, 0, 0]", "a[0] = 2; a[1] = 3"),
            ("m: {1: 1000, 2: 2000}", "m: {2: 2000, 1: 5}", "m[1] = 5"),
            ("m: {1: 1, 2: 20000000000}", "m: {2: 20000000000, 3: 1}", "m[3] = 1; m loses 1"),
            (r#"a: "}, b: \"(", b: 1"#, r#"a: "}, b: \"(", b: 2"#, "b = 2"),
            (r#"a: '"', b: '\'', c: '('"#, r#"a: '"', b: '\'', c: 'é'"#, "c = 'é'"),
            ("p: PhantomData<&'a u8>, x: 1", "p: PhantomData<&'a u8>, x: 2", "x = 2"),
        ];
        for (old, new, expected) in cases {
            assert_eq!(changes(&format!("S {{ {old} }}"), &format!("S {{ {new} }}")), expected);
        }
    }

    #[test]
    fn what_is_short_or_cannot_be_read_is_shown_whole() {
        assert_eq!(changes("[1, 0, 0, 0, 0]", "[1, 1, 0, 0, 0]"), "[1, 1, 0, 0, 0]");
        let long = "1, ".repeat(30);
        assert_eq!(changes(&format!("[{long}2]"), &format!("[{long}3]")), "[30] = 3");
        for (before, after) in [("[", ""), ("[", "]]"), ("\"", "\""), ("[\"", "]"), ("[", "] of 9")]
        {
            let [old, new] = [2, 3].map(|last| format!("{before}{long}{last}{after}"));
            assert_eq!(changes(&old, &new), new);
        }
    }

    #[test]
    fn deep_nesting_needs_little_stack() {
        let [old, new] =
            [1, 2].map(|n| format!("{}{n}{}", "(".repeat(100_000), ")".repeat(100_000)));
        assert!(changes(&old, &new).contains("(2)"));
    }
}
