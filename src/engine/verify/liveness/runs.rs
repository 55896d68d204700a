//! The runs of a recorded graph that wait for ever.
//!
//! Such a run ends up in a strong component of the states that are not awaited. With weak fairness, a
//! component holds a fair lap just if each group that has a move in all of its states also has one that stays
//! inside. So one pass over the components settles a property, unless [strong fairness](super::strong) has some
//! of them split again. A breadth-first search then gives a stem with the fewest moves, and a [lap](super::lap)
//! follows.
//!
//! The graph may be unfinished. Nothing is concluded from a state whose moves are not all known.

use core::mem::take;
use core::ops::Range;

use super::lap::fair_lap;
use super::strong::StrongJudge;
use crate::engine::question::Meter;
use crate::engine::verify::Fair;
use crate::error::Result;
use crate::store::{Account, Budget, EdgeId, FREE_BIT, List, Node, edge_id};

/// The target of a move that leads to a state with no number.
pub(super) const BEYOND: Node = Node::MAX;

/// The number of a group of actions, which have one value of [`Fair`].
pub(super) type Group = u32;

/// The moves out of nodes 0, 1 and so on, end to end. Before them comes a move to each start, so a run is
/// a list of moves. It takes half the room of an `Adjacency`, whose nodes may come in any order.
pub(super) struct MoveGraph {
    pub(super) targets: List<Node>,
    /// Where the starts end, and then the moves of each node.
    ends: List<EdgeId>,
    /// The halves of the number of each move's group. A list is as long as is needed to reach its last
    /// half that is not 0, so without fairness both are empty, and the second nearly always is.
    groups: [List<u16>; 2],
    /// How fair a run must be to each group.
    pub(super) fairness: List<Fair<()>>,
    /// The moves that have been announced, whose targets may still be on their way.
    len: usize,
}

/// What a state is to one property.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Awaited,
    BeginsWait,
    Neither,
}

/// How a run fails a property.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wait {
    /// A wait begins, and no awaited state follows.
    Lasts,
    /// No state is awaited, and the lap has one where a wait begins.
    BeginsAgain,
}

/// The moves of a run, the first of which leads to a start. The lap is empty if the run stops.
pub(super) struct Run {
    pub(super) stem: List<EdgeId>,
    pub(super) lap: List<EdgeId>,
}

impl MoveGraph {
    pub(super) fn new(budget: &Budget) -> Self {
        let (targets, ends) = (List::new(budget), List::new(budget));
        let groups = [List::new(budget), List::new(budget)];
        Self { targets, ends, groups, fairness: List::new(budget), len: 0 }
    }

    /// Announces the group with the next number.
    pub(super) fn add_group(&mut self, fairness: Fair<()>) -> Result<()> {
        self.fairness.push(fairness)
    }

    /// Announces the next move, and its group if runs must be fair.
    #[inline(always)]
    pub(super) fn add_move(&mut self, group: Option<Group>, meter: &mut Meter) -> Result<()> {
        if let Some(group) = group {
            for (list, half) in self.groups.iter_mut().zip([group as u16, (group >> 16) as u16]) {
                if half > 0 {
                    list.lengthen(self.len, 0, meter)?;
                    list.push(half)?;
                }
            }
        }
        self.len += 1;
        Ok(())
    }

    /// Ends the starts, or the moves of the next node. Their targets may follow later.
    pub(super) fn end_moves(&mut self) -> Result<()> {
        self.ends.push(edge_id(self.len)?)
    }

    /// Forgets the nodes whose targets never came, once the search is over.
    pub(super) fn finish(&mut self) {
        let known = self.ends.partition_point(|&end| end as usize <= self.targets.len());
        self.ends.truncate(known);
    }

    /// The number of nodes whose moves are all known.
    pub(super) fn expanded(&self) -> usize {
        self.ends.len().saturating_sub(1)
    }

    fn starts(&self) -> Range<EdgeId> {
        0..self.ends.first().copied().unwrap_or(0)
    }

    /// Empty for a node that has not been expanded.
    #[inline(always)]
    pub(super) fn moves(&self, node: Node) -> Range<EdgeId> {
        match self.ends.get(node as usize..).and_then(|ends| ends.first_chunk()) {
            Some(&[start, end]) => start..end,
            None => 0..0,
        }
    }

    /// Whether a move is known to be out of a node after this one.
    #[inline(always)]
    pub(super) fn is_past(&self, edge: usize, node: Option<Node>) -> bool {
        self.ends
            .get(node.map_or(0, |node| node as usize + 1))
            .is_some_and(|&end| end as usize <= edge)
    }

    #[inline(always)]
    pub(super) fn target(&self, edge: EdgeId) -> Node {
        #[cfg(test)]
        super::tests::count_look();
        self.targets[edge as usize]
    }

    /// It is 0 without fairness.
    #[inline(always)]
    pub(super) fn group(&self, edge: EdgeId) -> Group {
        #[cfg(test)]
        super::tests::count_look();
        let half = |list: &List<u16>| list.get(edge as usize).map_or(0, |&half| Group::from(half));
        half(&self.groups[0]) | half(&self.groups[1]) << 16
    }

    #[inline(always)]
    pub(super) fn fairness_of(&self, group: Group) -> Fair<()> {
        self.fairness.get(group as usize).copied().unwrap_or(Fair::No)
    }

    /// A run with the fewest moves to `end`, which has been reached from an expanded node or is a start.
    pub(super) fn way_to(&self, end: Node, meter: &mut Meter) -> Result<List<EdgeId>> {
        let mut router = Router::new(self, self.expanded().max(end as usize + 1), meter)?;
        let step = |_, to| (to <= end).then_some(to);
        router.route(self.starts(), step, |_, to, _| to == end, meter)
    }

    /// A run with the fewest moves to a state from which no awaited one can be reached.
    pub(super) fn cut_off(&self, roles: &[Role], meter: &mut Meter) -> Result<Option<Run>> {
        let mut components = Components::new(self, roles, meter)?;
        // A component is judged after all those that it leads to.
        components.find(waits(roles), meter, |it, members, meter| {
            let mut edges = members.iter().flat_map(|&node| self.moves(node)).enumerate();
            edges.try_fold(true, |is_trap, (step, edge)| {
                meter.pace(step)?;
                let to = self.target(edge);
                Ok(is_trap && (it.is_trap(to) || it.are_together(members[0], to)))
            })
        })?;
        let stem = components.stem(Wait::Lasts, meter)?;
        Ok(stem.map(|stem| Run { stem, lap: List::default() }))
    }

    /// A fair run that waits for ever, with the fewest moves before its lap.
    pub(super) fn endless_wait(
        &self,
        roles: &[Role],
        wait: Wait,
        meter: &mut Meter,
    ) -> Result<Option<Run>> {
        let mut components = Components::new(self, roles, meter)?;
        let (mut debt, mut strong) = (Debt::new(self, meter)?, StrongJudge::new(self, meter));
        // The first round sets out from where waits begin, and each later one from what the last has left.
        let (mut first_round, mut survivors) = (roles, List::default());
        while !first_round.is_empty() || !survivors.is_empty() {
            components.reopen(&survivors, meter)?;
            let roots = waits(take(&mut first_round)).chain(survivors.iter().copied().map(Some));
            components.find(roots, meter, |it, members, meter| {
                let begins_wait = |&node: &Node| roles[node as usize] == Role::BeginsWait;
                Ok((wait == Wait::Lasts || members.iter().any(begins_wait))
                    && debt.has_weakly_fair_run(it, members, meter)?
                    && strong.accepts(it, members, meter)?)
            })?;
            survivors = strong.next_round();
        }
        drop((debt, strong, survivors));
        let Some(stem) = components.stem(wait, meter)? else { return Ok(None) };
        let is_due = |node: Node| wait == Wait::Lasts || roles[node as usize] == Role::BeginsWait;
        let lap = fair_lap(&components, self.target(stem[stem.len() - 1]), &is_due, meter)?;
        Ok(Some(Run { stem, lap }))
    }
}

/// The weak groups that have had a move in each state so far, and have made none.
pub(super) struct Debt<'g> {
    graph: &'g MoveGraph,
    /// Those whose stamp is `now`.
    stamps: List<u64>,
    now: u64,
    count: usize,
}

impl<'g> Debt<'g> {
    pub(super) fn new(graph: &'g MoveGraph, meter: &mut Meter) -> Result<Self> {
        let stamps = List::filled(0, graph.fairness.len(), meter)?;
        Ok(Self { graph, stamps, now: 0, count: 0 })
    }

    /// Starts again, with all the weak groups that have a move at `node`.
    pub(super) fn begin(&mut self, node: Node) {
        let graph = self.graph;
        if !self.stamps.is_empty() {
            self.restamp(node, |group, age| age > 0 && graph.fairness_of(group) == Fair::Weak(()));
        }
    }

    /// Lets off the groups that have no move at `node`, and tells whether there were any.
    pub(super) fn visit(&mut self, node: Node) -> bool {
        let before = self.count;
        if before > 0 {
            self.restamp(node, |_, age| age == 1);
        }
        self.count < before
    }

    /// `is_owed` is given each group that has a move at `node`, and how far its stamp is behind the new one.
    #[inline(always)]
    fn restamp(&mut self, node: Node, is_owed: impl Fn(Group, u64) -> bool) {
        (self.now, self.count) = (self.now + 1, 0);
        for edge in self.graph.moves(node) {
            let group = self.graph.group(edge);
            let stamp = &mut self.stamps[group as usize];
            if is_owed(group, self.now - *stamp) {
                (*stamp, self.count) = (self.now, self.count + 1);
            }
        }
    }

    pub(super) fn is_owed(&self, group: Group) -> bool {
        self.count > 0 && self.stamps[group as usize] == self.now
    }

    /// Notes that a move is made, and tells whether its group was owed one.
    pub(super) fn pay(&mut self, edge: EdgeId) -> bool {
        let group = self.graph.group(edge);
        let was_owed = self.is_owed(group);
        if was_owed {
            (self.stamps[group as usize], self.count) = (0, self.count - 1);
        }
        was_owed
    }

    /// Whether a run can stop in this component, or go round in it and be fair to the weak groups.
    fn has_weakly_fair_run(
        &mut self,
        components: &Components,
        members: &[Node],
        meter: &mut Meter,
    ) -> Result<bool> {
        let mut can_stay = self.graph.moves(members[0]).is_empty();
        self.begin(members[0]);
        for (step, &node) in members.iter().enumerate() {
            meter.pace(step)?;
            self.visit(node);
            for edge in components.moves_inside(node) {
                can_stay = true;
                self.pay(edge);
            }
            if can_stay && self.count == 0 {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The strong components of the states in which a run can be waiting. A *trap* is one that a property fails in.
pub(super) struct Components<'g> {
    pub(super) graph: &'g MoveGraph,
    /// For each expanded node.
    roles: &'g [Role],
    /// For each expanded node: 0 until it is entered; then its low link, which is the lowest position on the
    /// stack, counted from 1, that it is known to reach; and at last `FINISHED` with its component's first node.
    marks: List<u32>,
    /// For the first node of each component.
    is_trap: List<bool>,
    has_trap: bool,
}

/// Above every position, so that a move into a finished component lowers no low link.
const FINISHED: u32 = FREE_BIT;

/// The mark of a state that is in no component: an awaited one, or one that no fair lap goes through.
const OUTSIDE: u32 = u32::MAX;

/// For each node, itself if a wait begins there. The others are listed too, so that a loop over this can poll.
fn waits(roles: &[Role]) -> impl Iterator<Item = Option<Node>> {
    (0..).zip(roles).map(|(node, &role)| (role == Role::BeginsWait).then_some(node))
}

impl<'g> Components<'g> {
    /// None has been found yet.
    fn new(graph: &'g MoveGraph, roles: &'g [Role], meter: &mut Meter) -> Result<Self> {
        let roles = &roles[..graph.expanded()];
        let mut marks = List::with_capacity(roles.len(), &meter.budget)?;
        for chunk in roles.chunks(1 << 16) {
            meter.poll()?;
            marks.extend(chunk.iter().map(|&role| if role == Role::Awaited { OUTSIDE } else { 0 }));
        }
        let is_trap = List::filled(false, roles.len(), meter)?;
        Ok(Self { graph, roles, marks, is_trap, has_trap: false })
    }

    /// Tarjan's algorithm, from each of `roots`. `judge` tells whether a component is a trap, and if it is not,
    /// may [leave out](Self::leave_out) some of its members.
    fn find(
        &mut self,
        roots: impl Iterator<Item = Option<Node>>,
        meter: &mut Meter,
        mut judge: impl FnMut(&mut Self, &[Node], &mut Meter) -> Result<bool>,
    ) -> Result<()> {
        // The entered nodes that have no component yet, and the moves by which those of the path were left.
        let (mut stack, mut path) = (List::new(&meter.budget), List::new(&meter.budget));
        let (graph, mut steps) = (self.graph, 0);
        for (index, root) in roots.enumerate() {
            meter.pace(index)?;
            let Some(root) = root.filter(|&root| self.mark(root) == 0) else { continue };
            let (mut node, mut moves) = (root, graph.moves(root));
            loop {
                steps += 1;
                meter.pace(steps)?;
                if self.mark(node) == 0 {
                    stack.push(node)?;
                    self.marks[node as usize] = stack.len() as u32;
                }
                let mut low = self.mark(node);
                let unentered = moves.find(|&edge| {
                    let mark = self.mark(graph.target(edge));
                    low = if mark == 0 { low } else { low.min(mark) };
                    mark == 0
                });
                self.marks[node as usize] = low;
                if let Some(edge) = unentered {
                    path.push(edge)?;
                    (node, moves) = (graph.target(edge), graph.moves(graph.target(edge)));
                    continue;
                }
                // If it reaches nothing below itself, it and all above it are a component.
                let first = low as usize - 1;
                if stack[first] == node {
                    for (step, &member) in stack[first..].iter().enumerate() {
                        meter.pace(step)?;
                        self.marks[member as usize] = FINISHED | node;
                    }
                    let is_trap = judge(self, &stack[first..], meter)?;
                    (self.is_trap[node as usize], self.has_trap) =
                        (is_trap, self.has_trap || is_trap);
                    stack.truncate(first);
                }
                // The parent looks at the same move again, and so takes over the low link.
                let Some(edge) = path.pop() else { break };
                node = path.last().map_or(root, |&edge| graph.target(edge));
                moves = edge..graph.moves(node).end;
            }
        }
        Ok(())
    }

    /// Takes a node out of its component for good.
    pub(super) fn leave_out(&mut self, node: Node) {
        self.marks[node as usize] = OUTSIDE;
    }

    pub(super) fn is_left_out(&self, node: Node) -> bool {
        self.mark(node) == OUTSIDE
    }

    /// Lets the components of these nodes be found anew. They must be all that is left of some that are no traps.
    fn reopen(&mut self, nodes: &[Node], meter: &mut Meter) -> Result<()> {
        for (step, &node) in nodes.iter().enumerate() {
            meter.pace(step)?;
            self.marks[node as usize] = 0;
        }
        Ok(())
    }

    #[inline(always)]
    fn mark(&self, node: Node) -> u32 {
        self.marks.get(node as usize).copied().unwrap_or(OUTSIDE)
    }

    /// `member` must be in a finished component.
    #[inline(always)]
    pub(super) fn are_together(&self, member: Node, other: Node) -> bool {
        self.mark(member) == self.mark(other)
    }

    /// The moves by which `member` does not leave its finished component.
    #[inline(always)]
    pub(super) fn moves_inside(&self, member: Node) -> impl Iterator<Item = EdgeId> {
        let graph = self.graph;
        graph.moves(member).filter(move |&edge| self.are_together(member, graph.target(edge)))
    }

    fn is_trap(&self, node: Node) -> bool {
        let first = self.mark(node).checked_sub(FINISHED);
        first.is_some_and(|first| self.is_trap.get(first as usize) == Some(&true))
    }

    /// A run with the fewest moves that enters a trap, if there is one. If its wait is to last, that has begun by then.
    fn stem(&self, wait: Wait, meter: &mut Meter) -> Result<Option<List<EdgeId>>> {
        if !self.has_trap {
            return Ok(None);
        }
        // A place is a node, and in its lowest bit whether the run is waiting.
        let mut router =
            Router { shift: 1, ..Router::new(self.graph, 2 * self.roles.len(), meter)? };
        let step = |from: Option<u32>, to: Node| {
            let is_waiting = match *self.roles.get(to as usize)? {
                Role::Awaited => false,
                Role::BeginsWait => true,
                Role::Neither if wait == Wait::BeginsAgain => true,
                Role::Neither => from.is_some_and(|place| place & 1 == 1),
            };
            Some(to << 1 | u32::from(is_waiting))
        };
        let is_end = |_, place: u32, _| place & 1 == 1 && self.is_trap(place >> 1);
        router.route(self.graph.starts(), step, is_end, meter).map(Some)
    }
}

/// Breadth-first searches that each cost only as much as they reach. They go over places, each of which is a
/// node above `shift` bits of the caller's own.
pub(super) struct Router<'g> {
    graph: &'g MoveGraph,
    shift: u32,
    /// For each place that has been reached, the one before it, or itself if there is none.
    parents: List<u32>,
    queue: List<u32>,
}

const UNREACHED: u32 = u32::MAX;

impl<'g> Router<'g> {
    pub(super) fn new(graph: &'g MoveGraph, places: usize, meter: &mut Meter) -> Result<Self> {
        let parents = List::filled(UNREACHED, places, meter)?;
        Ok(Self { graph, shift: 0, parents, queue: List::new(&meter.budget) })
    }

    /// The fewest moves that begin with one of `first` and end with one that `is_end`, or none if there are
    /// no such. `step` gives the place to which a move to a node leads, unless it may not be made. `is_end` is
    /// given the move, that place and whether it is new.
    pub(super) fn route(
        &mut self,
        first: Range<EdgeId>,
        step: impl Fn(Option<u32>, Node) -> Option<u32>,
        mut is_end: impl FnMut(EdgeId, u32, bool) -> bool,
        meter: &mut Meter,
    ) -> Result<List<EdgeId>> {
        let Self { graph, shift, parents, queue } = self;
        let step = &step;
        let moves_from = |from: Option<u32>| {
            let edges = from.map_or(first.clone(), |place| graph.moves(place >> *shift));
            let graph = *graph;
            edges.filter_map(move |edge| Some((edge, step(from, graph.target(edge))?)))
        };
        let (mut route, mut from, mut head) = (List::new(&meter.budget), None, 0);
        meter.poll()?;
        'search: loop {
            for (edge, to) in moves_from(from) {
                let is_new = parents[to as usize] == UNREACHED;
                if is_end(edge, to, is_new) {
                    route.push(edge)?;
                    break 'search;
                }
                if is_new {
                    parents[to as usize] = from.unwrap_or(to);
                    queue.push(to)?;
                }
            }
            meter.pace(head)?;
            (from, head) = (queue.get(head).copied(), head + 1);
            if from.is_none() {
                break;
            }
        }
        while let Some(place) = from {
            meter.pace(route.len())?;
            from = Some(parents[place as usize]).filter(|&parent| parent != place);
            let (edge, _) =
                moves_from(from).find(|&(_, to)| to == place).expect("it was reached so");
            route.push(edge)?;
        }
        for (step, place) in queue.drain(..).enumerate() {
            meter.pace(step)?;
            parents[place as usize] = UNREACHED;
        }
        route.reverse();
        Ok(route)
    }
}
