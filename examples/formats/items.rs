//! A knapsack's capacity and items, as typed or as published.

use crate::support::{Failure, Outcome, Span, bad_input, plural};

const LAYOUT: &str = "give the capacity first, then a weight and a value on each line, \
                      with no item numbers or other columns";

/// A line that has numbers.
struct Row<'a> {
    line: Span<'a>,
    numbers: Vec<u32>,
}

impl Row<'_> {
    fn misfit(&self) -> Failure {
        self.line
            .fault(format_args!("has {}; {LAYOUT}", plural(self.numbers.len() as u64, "number")))
    }
}

/// The capacity, and each item's weight and value. `columns` is the value of `--columns`.
pub fn parse(text: Span, columns: Option<&str>) -> Outcome<(u32, Vec<[u32; 2]>)> {
    let value_first = order_of_columns(text, columns)?;
    let is_data = |line: &Span| line.fields().next().is_some() && is_value_first(*line).is_none();
    let row = |line| Ok(Row { line, numbers: line.numbers()? });
    let rows = text.uncommented().filter(is_data).map(row).collect::<Outcome<Vec<Row>>>()?;
    check_commas(text)?;

    // On one line, or one to a line with no heading, the numbers have no columns to check.
    let has_heading = text.uncommented().any(|line| is_value_first(line).is_some());
    let is_list = rows.len() < 2 || !has_heading && rows.iter().all(|row| row.numbers.len() == 1);
    let numbers: Vec<u32> = if is_list {
        rows.iter().flat_map(|row| &row.numbers).copied().collect()
    } else {
        table(&rows, value_first.is_some())?
    };
    let Some((&capacity, (items, []))) = numbers.split_first().map(|it| (it.0, it.1.as_chunks()))
    else {
        return bad_input("expected the capacity, then a weight and a value for each item");
    };
    let order = |&[a, b]: &[u32; 2]| if value_first == Some(true) { [b, a] } else { [a, b] };
    Ok((capacity, items.iter().map(order).collect()))
}

/// The capacity and then the items' numbers, from two or more rows.
fn table(rows: &[Row], has_order: bool) -> Outcome<Vec<u32>> {
    // Published files begin with a count of the items.
    let (count, capacity, mut items) = match (&rows[0].numbers[..], &rows[1].numbers[..]) {
        (&[count, capacity], _) => (Some(count as usize), capacity, &rows[1..]),
        (&[count], &[capacity]) => (Some(count as usize), capacity, &rows[2..]),
        (&[capacity], _) => (None, capacity, &rows[1..]),
        _ => return Err(rows[0].misfit()),
    };
    // Pisinger's end with their solution, a 0 or 1 for each item.
    // Only the count tells it from further items.
    if let [before @ .., last] = items
        && count == Some(before.len())
        && count == Some(last.numbers.len())
        && last.numbers.iter().all(|&taken| taken <= 1)
    {
        items = before;
    }
    // The items may share one line. Several long ones could be further columns, or all weights and
    // then all values.
    let fits = |row: &Row| {
        row.numbers.len() == 2 || items.len() == 1 && row.numbers.len().is_multiple_of(2)
    };
    if let Some(row) = items.iter().find(|row| !fits(row)) {
        return Err(row.misfit());
    }
    let numbers: Vec<u32> = items.iter().flat_map(|row| &row.numbers).copied().collect();
    let (first, found) = (rows[0].line, numbers.len() / 2);
    match count {
        Some(count) if count != found => Err(first.fault(format_args!(
            "does not count the items, of which there are {found}; \
             begin with the capacity, or with the count and then the capacity"
        ))),
        // Published files differ in their columns.
        Some(_) if !has_order => {
            Err(first.fault("has a count, so add --columns weight,value or value,weight"))
        }
        _ => Ok([vec![capacity], numbers].concat()),
    }
}

/// Whether the value comes first, if `--columns` or a heading tells. A heading may be a comment.
fn order_of_columns(text: Span, columns: Option<&str>) -> Outcome<Option<bool>> {
    let unknown = |names: Span| names.fault("is neither weight,value nor value,weight");
    let columns = columns.map(Span::new);
    let mut value_first = columns.map(|it| is_value_first(it).ok_or(unknown(it))).transpose()?;
    for line in text.lines() {
        let heading = line.text.split('#').find_map(|text| is_value_first(Span { text, ..line }));
        if heading.is_some_and(|order| *value_first.get_or_insert(order) != order) {
            return Err(line.fault("contradicts --columns or a heading; keep one"));
        }
    }
    Ok(value_first)
}

/// `None` unless `line` names the two columns.
fn is_value_first(line: Span) -> Option<bool> {
    let names: Vec<String> = line.fields().map(|name| name.text.to_lowercase()).collect();
    match names.iter().map(|name| name.trim_end_matches('s')).collect::<Vec<_>>()[..] {
        ["weight", "value" | "profit"] => Some(false),
        ["value" | "profit", "weight"] => Some(true),
        _ => None,
    }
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
