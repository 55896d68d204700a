//! A fair lap in a component that is known to have one.
//!
//! The lap goes to the nearest place that settles what it owes to one group, and so on, and then back. That keeps
//! it short, but takes a search for each group, and each search may look at the whole graph. So once they have
//! cost a few passes over it, all the groups that are left get their turn in one [`Tour`].

use super::runs::{Components, Debt, Group, MoveGraph, Router};
use super::subset::Subset;
use crate::engine::question::Meter;
use crate::engine::verify::Fair;
use crate::error::Result;
use crate::store::{Account, Adjacency, EdgeId, List, Node};

/// How many passes over the graph the searches for single groups may cost.
const PASSES: usize = 4;

/// The moves of a fair lap from `entry`, which must lie in a trap, through some state that `is_due`. There are none if
/// a run stops there.
pub(super) fn fair_lap(
    components: &Components,
    entry: Node,
    is_due: &dyn Fn(Node) -> bool,
    meter: &mut Meter,
) -> Result<List<EdgeId>> {
    let graph = components.graph;
    if graph.moves(entry).is_empty() {
        return Ok(List::default());
    }
    let mut lap = Lap::new(components, entry, meter)?;
    let mut router = Router::new(graph, graph.expanded(), meter)?;
    let inside = |_, to| components.are_together(entry, to).then_some(to);
    if !is_due(entry) {
        lap.follow(
            &router.route(graph.moves(entry), inside, |_, to, _| is_due(to), meter)?,
            meter,
        )?;
    }
    // Of the groups that the lap has met, those before this position are settled.
    let mut settled = 0;
    loop {
        let group = lap.met.items().get(settled).copied();
        match group {
            Some(group) if !lap.owes(group) => {
                meter.pace(settled)?;
                settled += 1;
                continue;
            }
            Some(_) if lap.work > PASSES * graph.targets.len() => {
                Tour::plan(&mut lap, meter)?.walk(&mut lap, meter)?;
                continue;
            }
            None if lap.at == entry && !lap.moves.is_empty() => return Ok(lap.moves),
            _ => {}
        }
        let is_weak = group.is_some_and(|group| graph.fairness_of(group) == Fair::Weak(()));
        let is_end = |edge, to, is_new| {
            lap.work += if is_new { graph.moves(to).len() } else { 0 };
            // With nothing owed it goes back, and may meet more strong groups on the way.
            let Some(group) = group else { return to == entry };
            let is_its = |edge| graph.group(edge) == group;
            is_its(edge) || is_weak && is_new && !graph.moves(to).any(is_its)
        };
        let route = router.route(graph.moves(lap.at), inside, is_end, meter)?;
        assert!(!route.is_empty(), "a trap has a fair lap");
        lap.follow(&route, meter)?;
    }
}

/// The beginning of a lap, and what it still owes.
struct Lap<'g> {
    graph: &'g MoveGraph,
    components: &'g Components<'g>,
    moves: List<EdgeId>,
    at: Node,
    /// The groups that have a move in some state of it.
    met: Subset,
    /// The strong groups that have moved.
    paid: Subset,
    debt: Debt<'g>,
    /// About how many moves have been looked at.
    work: usize,
}

impl<'g> Lap<'g> {
    fn new(components: &'g Components, entry: Node, meter: &mut Meter) -> Result<Self> {
        let mut lap = Self {
            graph: components.graph,
            components,
            moves: List::new(&meter.budget),
            at: entry,
            met: Subset::new(&meter.budget),
            paid: Subset::new(&meter.budget),
            debt: Debt::new(components.graph, meter)?,
            work: 0,
        };
        lap.debt.begin(entry);
        lap.look_around(meter).map(|()| lap)
    }

    /// Whether the lap would be unfair to a group that it has met.
    fn owes(&self, group: Group) -> bool {
        match self.graph.fairness_of(group) {
            Fair::Weak(()) => self.debt.is_owed(group),
            Fair::Strong(()) => !self.paid.contains(group),
            Fair::No => false,
        }
    }

    /// Notes that the lap makes a move, now or later, and tells whether its group was still waiting for one.
    fn pay(&mut self, edge: EdgeId, meter: &mut Meter) -> Result<bool> {
        let group = self.graph.group(edge);
        match self.graph.fairness_of(group) {
            Fair::Weak(()) => Ok(self.debt.pay(edge)),
            Fair::Strong(()) => self.paid.insert(group, meter),
            Fair::No => Ok(false),
        }
    }

    fn follow(&mut self, route: &[EdgeId], meter: &mut Meter) -> Result<()> {
        route.iter().try_for_each(|&edge| {
            self.pay(edge, meter)?;
            self.add(edge, meter)?;
            self.look_around(meter)
        })
    }

    fn add(&mut self, edge: EdgeId, meter: &mut Meter) -> Result<()> {
        meter.pace(self.moves.len())?;
        self.at = self.graph.target(edge);
        self.moves.push(edge)
    }

    /// Notes which groups have a move where the lap now is.
    fn look_around(&mut self, meter: &mut Meter) -> Result<()> {
        self.debt.visit(self.at);
        for edge in self.graph.moves(self.at) {
            self.work += 1;
            self.met.insert(self.graph.group(edge), meter)?;
        }
        Ok(())
    }
}

/// A walk that settles every group of a component, in time proportional to its moves and the component's.
///
/// An *errand* is a move that settles a group. The errands hang as leaves on a breadth-first tree from where the
/// lap is, the *root*. The walk goes down the tree wherever an errand is left below, and otherwise towards the root.
struct Tour {
    /// In breadth-first order. The position of each is that of its branch.
    nodes: Subset,
    /// One for each node, and then the errands.
    branches: List<Branch>,
    /// For each node, the first of the fewest moves to the root.
    ways_back: List<Option<EdgeId>>,
}

const ROOT: usize = 0;

/// A move of the tree, with all that lies below it.
#[derive(Clone, Copy, Default)]
struct Branch {
    edge: EdgeId,
    parent: usize,
    /// How many of its children have an errand left. An errand has 1 until it is run.
    open: u32,
    /// `ROOT`, which is no one's child, stands for none in these two.
    first_child: usize,
    next_sibling: usize,
}

impl Tour {
    /// Afterwards `lap` counts the errands as run.
    fn plan(lap: &mut Lap, meter: &mut Meter) -> Result<Self> {
        let Lap { graph, components, at: root, .. } = *lap;
        let (mut nodes, mut errands) = (Subset::new(&meter.budget), List::new(&meter.budget));
        let mut branches = List::filled(Branch::default(), 1, meter)?;
        nodes.insert(root, meter)?;
        let mut head = ROOT;
        while let Some(&node) = nodes.items().get(head) {
            meter.pace(head)?;
            if lap.debt.visit(node) {
                errands.push(branches[head])?;
            }
            for edge in components.moves_inside(node) {
                let branch = Branch { edge, parent: head, ..Branch::default() };
                if lap.pay(edge, meter)? {
                    errands.push(branch)?;
                }
                if nodes.insert(graph.target(edge), meter)? {
                    branches.push(branch)?;
                }
            }
            head += 1;
        }

        let ways_back = Self::ways_back(graph, &nodes, meter)?;
        let mut tour = Self { nodes, branches, ways_back };
        // The farthest first, since each is put before the earlier ones. So the walk does what is near before it
        // goes far, and need not come back for it.
        for &errand in errands.iter().rev() {
            meter.tick()?;
            tour.hang(errand)?;
        }
        Ok(tour)
    }

    /// A breadth-first search from the root, against the moves.
    fn ways_back(
        graph: &MoveGraph,
        nodes: &Subset,
        meter: &mut Meter,
    ) -> Result<List<Option<EdgeId>>> {
        let turned = || {
            (0_u32..).zip(nodes.items()).flat_map(|(from, &node)| {
                let turn = move |edge| Some((nodes.position(graph.target(edge))?, from, edge));
                graph.moves(node).filter_map(turn)
            })
        };
        let backward = Adjacency::of(nodes.items().len(), turned, meter)?;
        let mut ways = List::filled(None, nodes.items().len(), meter)?;
        let (mut queue, mut head) = (List::filled(ROOT as u32, 1, meter)?, 0);
        while let Some(&to) = queue.get(head) {
            meter.pace(head)?;
            for (from, edge) in backward.moves(to) {
                if ways[from as usize].is_none() {
                    ways[from as usize] = Some(edge);
                    queue.push(from)?;
                }
            }
            head += 1;
        }
        Ok(ways)
    }

    /// Adds an errand, and links each branch above it that had none to its parent.
    fn hang(&mut self, errand: Branch) -> Result<()> {
        let mut child = self.branches.len();
        self.branches.push(Branch { open: 1, ..errand })?;
        while child != ROOT && self.branches[child].open == 1 {
            let parent = self.branches[child].parent;
            self.branches[child].next_sibling = self.branches[parent].first_child;
            self.branches[parent].first_child = child;
            self.branches[parent].open += 1;
            child = parent;
        }
        Ok(())
    }

    /// Marks an errand as run, and closes each branch above it that has no other.
    fn close(&mut self, errand: usize) {
        let mut branch = errand;
        self.branches[branch].open = 0;
        while branch != ROOT && self.branches[branch].open == 0 {
            branch = self.branches[branch].parent;
            self.branches[branch].open -= 1;
        }
    }

    /// The first child of `branch` that has an errand left. There must be one.
    fn open_child(&mut self, branch: usize) -> usize {
        let mut child = self.branches[branch].first_child;
        while self.branches[child].open == 0 {
            child = self.branches[child].next_sibling;
        }
        self.branches[branch].first_child = child;
        child
    }

    /// Adds moves to `lap` until every errand has been run.
    fn walk(mut self, lap: &mut Lap, meter: &mut Meter) -> Result<()> {
        while self.branches[ROOT].open > 0 {
            let here = self.nodes.position(lap.at).expect("it stays in its component") as usize;
            let edge = if self.branches[here].open == 0 {
                self.ways_back[here].expect("a component is strongly connected")
            } else {
                let child = self.open_child(here);
                let is_errand = child >= self.nodes.items().len();
                if is_errand {
                    self.close(child);
                }
                self.branches[child].edge
            };
            lap.add(edge, meter)?;
        }
        Ok(())
    }
}
