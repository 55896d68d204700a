//! A knapsack's capacity and items, as typed or as published.

use crate::support::{Outcome, Span, bad_input};

/// The capacity, and each item's weight and value. `columns` is the value of `--columns`.
pub fn parse(text: Span, columns: Option<&str>) -> Outcome<(u32, Vec<[u32; 2]>)> {
    let unknown = |names: Span| names.fault("is neither weight,value nor value,weight");
    let columns = columns.map(Span::new);
    let mut value_first = columns.map(|it| is_value_first(it).ok_or(unknown(it))).transpose()?;
    let mut rows = Vec::new();
    for line in text.uncommented().filter(|line| line.fields().next().is_some()) {
        match is_value_first(line) {
            None => rows.push((line, line.numbers()?)),
            Some(order) if *value_first.get_or_insert(order) == order => {}
            Some(_) => return Err(line.fault("contradicts --columns or a heading; keep one")),
        }
    }
    check_commas(text)?;
    let mut numbers: Vec<u32> = rows.iter().flat_map(|(_, row)| row).copied().collect();
    if let [(first, head), items @ ..] = &rows[..]
        && rows.len() < numbers.len()
    {
        // Equal rows of more than two could be further columns, or all weights and then all values.
        let is_table = items.len() > 1 && items.iter().all(|it| it.1.len() == items[0].1.len());
        let is_odd = |row: &[u32]| row.len() % 2 == 1 || is_table && row.len() > 2;
        if let Some((line, _)) = items.iter().find(|(_, row)| is_odd(row)) {
            return Err(line.fault("is not one item; give a weight and a value on each line"));
        }
        // Published files begin with a count and the capacity, and differ in their columns.
        let is_counted = head.len() == 2 && !items.is_empty();
        if is_counted && numbers.remove(0) as usize != numbers.len() / 2 {
            return Err(first.fault("does not count the items; give the capacity alone"));
        } else if is_counted && value_first.is_none() {
            return Err(first.fault("has a count, so add --columns weight,value or value,weight"));
        }
    }
    let Some((&capacity, (items, []))) = numbers.split_first().map(|it| (it.0, it.1.as_chunks()))
    else {
        return bad_input("expected the capacity, then a weight and a value for each item");
    };
    let order = |&[a, b]: &[u32; 2]| if value_first == Some(true) { [b, a] } else { [a, b] };
    Ok((capacity, items.iter().map(order).collect()))
}

/// `None` unless `line` names the two columns.
fn is_value_first(line: Span) -> Option<bool> {
    let names: Vec<String> = line.fields().map(|name| name.text.to_lowercase()).collect();
    [["weight", "value"], ["value", "weight"]].iter().position(|it| names == it).map(|at| at == 1)
}

/// No count of items settles what `1,5` is, so commas must part all the numbers or none.
fn check_commas(text: Span) -> Outcome {
    let is_cut = |it: &str| Span::new(it).fields().count() > 1 || it.matches('"').count() == 1;
    let is_comma = |it: &[u8]| matches!(it, [b'0'..=b'9', b',', b'0'..=b'9']);
    let found = text.uncommented().find(|line| line.text.as_bytes().windows(3).any(is_comma));
    match found.filter(|_| text.uncommented().any(|line| line.text.split(',').any(is_cut))) {
        Some(line) => Err(line.fault("may have commas in numbers; use whole numbers, no commas")),
        None => Ok(()),
    }
}
