//! The links between the guides, which must work in the repository and in the API docs.

use std::fs::read_to_string;
use std::path::Path;

fn has_heading(page: &str, anchor: &str) -> bool {
    let slug = |title: &str| {
        let kept = title.chars().filter(|it| it.is_alphanumeric() || [' ', '-', '_'].contains(it));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    page.lines()
        .filter(|line| line.starts_with("##"))
        .any(|line| slug(line.trim_start_matches(['#', ' '])) == anchor)
}

#[test]
fn every_link_has_a_target_in_both_places() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let read = |file: &str| read_to_string(root.join(file)).unwrap();
    let (modules, in_api_docs, mut links) =
        (read("src/guide/mod.rs"), read("src/guide/links.md"), 0);
    for file in modules.split('"').filter_map(|text| text.strip_prefix("../../")) {
        let page = read(file);
        let prose = page.split("```").step_by(2).collect::<String>();
        let targets = |opening, closing| {
            prose.split(opening).skip(1).map(move |rest| rest.split(closing).next().unwrap())
        };
        for target in targets("](", ')') {
            assert!(
                target.strip_prefix('#').is_some_and(|it| has_heading(&page, it)),
                "{file}: {target}"
            );
        }
        for label in targets("][", ']') {
            let (name, anchor) = label.split_at(label.find('#').unwrap_or(label.len()));
            let (other, module) = (read(&format!("docs/{name}.md")), name.replace('-', "_"));
            assert!(anchor.is_empty() || has_heading(&other, &anchor[1..]), "{file}: {label}");
            assert!(page.contains(&format!("[{label}]: {name}.md{anchor}\n")), "{file}: {label}");
            assert!(
                in_api_docs.contains(&format!("[{label}]: crate::guide::{module}{anchor}\n")),
                "{label}"
            );
            links += 1;
        }
    }
    assert!(links > 20);
}
