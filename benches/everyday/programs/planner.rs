//! A game's planner: many searches of a few dozen states, each a map from names to facts.

use std::collections::BTreeMap;

use super::{Work, digest};
use crate::library::Library;
use crate::support::{count_expansions, random};

type Facts = BTreeMap<String, bool>;

struct Deed {
    needs: &'static [(&'static str, bool)],
    brings: &'static [(&'static str, bool)],
    cost: u32,
}

const DEEDS: [Deed; 8] = [
    Deed {
        needs: &[("has coin", true)],
        brings: &[("has axe", true), ("has coin", false)],
        cost: 2,
    },
    Deed { needs: &[("has axe", true)], brings: &[("has wood", true)], cost: 2 },
    Deed { needs: &[("at home", false)], brings: &[("has wood", true)], cost: 7 },
    Deed { needs: &[("at home", true)], brings: &[("at home", false)], cost: 1 },
    Deed { needs: &[("at home", false)], brings: &[("at home", true)], cost: 1 },
    Deed { needs: &[("at home", false)], brings: &[("has meat", true)], cost: 4 },
    Deed {
        needs: &[("at home", true), ("has wood", true)],
        brings: &[("fire is lit", true), ("has wood", false)],
        cost: 1,
    },
    Deed {
        needs: &[("at home", true), ("fire is lit", true), ("has meat", true)],
        brings: &[("is fed", true), ("has meat", false)],
        cost: 2,
    },
];

const WANTED: [(&str, bool); 2] = [("is fed", true), ("fire is lit", true)];

fn unmet(facts: &Facts, wanted: &[(&str, bool)]) -> u32 {
    wanted.iter().filter(|&&(name, value)| facts[name] != value).count() as u32
}

fn moves(facts: &Facts) -> Vec<(Facts, u32)> {
    count_expansions(1);
    let useful =
        DEEDS.iter().filter(|it| unmet(facts, it.needs) == 0 && unmet(facts, it.brings) > 0);
    let after = |deed: &Deed| {
        let mut next = facts.clone();
        for &(name, value) in deed.brings {
            *next.get_mut(name).unwrap() = value;
        }
        (next, deed.cost)
    };
    useful.map(after).collect()
}

pub fn supper<L: Library>() -> Work {
    let mut random = random(5);
    let mut villager = |_| {
        let open =
            ["at home", "has axe", "has coin", "has wood"].map(|name| (name, random(2) == 0));
        let fixed = ["fire is lit", "has meat", "is fed"].map(|name| (name, false));
        open.into_iter().chain(fixed).map(|(name, value)| (name.to_owned(), value)).collect()
    };
    let villagers: Vec<Facts> = (0..1000).map(&mut villager).collect();
    Box::new(move || {
        let left = |facts: &Facts| unmet(facts, &WANTED);
        digest(
            villagers.iter().map(|facts| L::astar(facts.clone(), moves, left, |it| left(it) == 0)),
        )
    })
}
