//! A set of well mixed integers, each found with one cache miss.
//!
//! A key's top bits choose a page and its next bits a line in that page. If that line is full the
//! key goes in one of the following lines, wrapping round within the page.
//!
//! **Short slots.** A key lies within [`WINDOW`] lines of its home, so its position gives away all
//! but a few of those top bits. A slot keeps only the low 32, 64 or 128 bits: the fewest that
//! still tell apart the keys that can meet in a line.
//!
//! **Growth** reads the lines in order and writes them in order, a page at a time, so the old and
//! the new table overlap by only one page.

#[cfg(test)]
mod tests;

use alloc::vec::Vec;
use core::mem::{replace, take};

use super::line::Line;
use super::pipeline::AHEAD;
use super::system::{HugePages, prefetch};
use super::{
    Budget, Charge, Checkpoint, List, Slots, Word, fixed_hash, for_each_set, headroom,
    is_due_to_grow,
};
use crate::error::{Error, Result};

type Page = allocator_api2::vec::Vec<Line, HugePages>;

const WINDOW_BITS: u32 = 5;
const WINDOW: usize = 1 << WINDOW_BITS;

/// Keys sifted at a time: few enough for their lines to stay in the nearest cache.
const RUN: usize = 1024;

/// Lines moved between two polls while the table grows.
const POLLED_LINES: usize = if cfg!(test) { 32 } else { 1024 };

/// Pages of 8 MiB; small ones in unit tests, so that those reach several.
const PAGE_LINE_BITS: u32 = if cfg!(test) { 7 } else { 17 };

/// Evaluates `$body` with the constant `$LANES` set to `$lanes`, compiling only the widths that
/// keys of type `K` can need.
macro_rules! with_lanes {
    ($LANES:ident = $lanes:expr, $body:expr) => {
        if K::WIDTH == 32 || $lanes == 1 {
            const $LANES: usize = 1;
            $body
        } else if K::WIDTH == 64 || $lanes == 2 {
            const $LANES: usize = 2;
            $body
        } else {
            const $LANES: usize = 4;
            $body
        }
    };
}

/// How a key's bits are split up, from the top: page, line, and the rest.
#[derive(Clone, Copy, Debug, Default)]
struct Shape {
    page_bits: u32,
    line_bits: u32,
    rest_bits: u32,
    /// The width of a slot, in 32-bit lanes.
    lanes: usize,
}

impl Shape {
    /// The smallest shape for keys of `bits` bits with room for `len` of them.
    fn holding(len: usize, bits: u32) -> Self {
        let mut shape = Self::with_lines(1, bits);
        while shape.capacity() < len && shape.rest_bits > 0 {
            shape = Self::with_lines(bits - shape.rest_bits + 1, bits);
        }
        shape
    }

    fn with_lines(all_line_bits: u32, bits: u32) -> Self {
        let line_bits = all_line_bits.min(PAGE_LINE_BITS);
        let rest_bits = bits - all_line_bits;
        let slot_bits = rest_bits + line_bits.min(WINDOW_BITS);
        let lanes = slot_bits.div_ceil(32).next_power_of_two() as usize;
        Self { page_bits: all_line_bits - line_bits, line_bits, rest_bits, lanes }
    }

    #[inline(always)]
    fn page_lines(self) -> usize {
        1 << self.line_bits
    }

    fn capacity(self) -> usize {
        let slots = (16 / self.lanes) << (self.page_bits + self.line_bits);
        slots - slots / 8
    }

    /// The page and the line where `key` belongs.
    #[inline(always)]
    fn home<K: Word>(self, key: K) -> (usize, usize) {
        let line = (key >> self.rest_bits).widen() as usize;
        (line >> self.line_bits, line & (self.page_lines() - 1))
    }

    /// The key in a slot: the last one with these low bits whose home is not after this line.
    #[inline(always)]
    fn key_in<K: Word, const LANES: usize>(self, page: usize, line: usize, slot: u128) -> K {
        let last = (K::narrow(line as u128) << self.rest_bits) | K::ones(self.rest_bits);
        let behind = last.widen().wrapping_sub(slot) & slot_mask::<LANES>();
        let in_page = K::narrow(last.widen().wrapping_sub(behind));
        (K::narrow((page << self.line_bits) as u128) << self.rest_bits)
            | (in_page & K::ones(self.line_bits + self.rest_bits))
    }
}

#[inline(always)]
const fn slot_mask<const LANES: usize>() -> u128 {
    u128::MAX >> (128 - 32 * LANES)
}

/// The latest key to be met singly with each value of its low bits. A narrow search has no batches in which to hide its
/// cache misses, but most of its moves lead back to one of these.
#[derive(Clone, Debug, Default)]
struct LatestKeys<K>([K; 32]);

impl<K: Word> LatestKeys<K> {
    /// Zero stands for no key.
    #[inline(always)]
    fn holds(&self, key: K) -> bool {
        self.0[key.widen() as usize % self.0.len()] == key && key != K::default()
    }

    #[inline(always)]
    fn note(&mut self, key: K) {
        self.0[key.widen() as usize % self.0.len()] = key;
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct KeyTable<K> {
    bits: u32,
    shape: Shape,
    pages: Vec<Page>,
    /// The rare keys whose slot would read as empty or whose window is full.
    stash: Slots<K>,
    recent: LatestKeys<K>,
    len: usize,
    capacity: usize,
    /// Why growth failed half way. Keys were lost, so every later insertion fails likewise.
    broken: Option<Error>,
    /// Pays for the pages.
    charge: Charge,
}

impl<K: Word> KeyTable<K> {
    /// A table for keys below `2^bits`. `bits` must be at least 2.
    pub(crate) fn new(bits: u32, budget: &Budget) -> Self {
        Self { bits, charge: Charge::new(budget), stash: Slots::new(budget), ..Self::default() }
    }

    pub(crate) fn reset(&mut self, bits: u32) {
        *self = Self::new(bits, self.charge.budget());
    }

    pub(crate) fn budget(&self) -> &Budget {
        self.charge.budget()
    }

    pub(crate) fn charge_to(&mut self, budget: &Budget) {
        self.charge.move_to(budget);
        self.stash.charge_to(budget);
    }

    #[cfg(feature = "parallel")]
    pub(crate) fn bits(&self) -> u32 {
        self.bits
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn bytes(&self) -> usize {
        self.charge.bytes() + self.stash.bytes()
    }

    /// Adds `key`, and tells whether it is new.
    #[inline(always)]
    pub(crate) fn insert(&mut self, key: K) -> Result<bool> {
        if self.recent.holds(key) { Ok(false) } else { self.insert_in_lines(key) }
    }

    #[inline(never)]
    fn insert_in_lines(&mut self, key: K) -> Result<bool> {
        self.reserve(1)?;
        let is_new = with_lanes!(L = self.shape.lanes, self.place::<L>(self.shape, key))?;
        self.recent.note(key);
        Ok(is_new)
    }

    /// Whether `key` is recent or in its home line, as nearly every key of the table is.
    #[inline(always)]
    pub(crate) fn knows(&mut self, key: K) -> bool {
        self.recent.holds(key) || self.is_at_home(key)
    }

    #[inline(never)]
    fn is_at_home(&mut self, key: K) -> bool {
        let (page, line) = self.shape.home(key);
        let Some(line) = self.pages.get(page).map(|page| &page[line]) else { return false };
        let is_there = with_lanes!(L = self.shape.lanes, {
            let slot = key.widen() & slot_mask::<L>();
            slot != 0 && line.holds::<L>(slot)
        });
        if is_there {
            self.recent.note(key);
        }
        is_there
    }

    /// Adds `key(n)` for each `n` below `len`, and calls `report(n)` for the new ones.
    #[inline(always)]
    pub(crate) fn insert_batch(
        &mut self,
        len: usize,
        mut key: impl FnMut(usize) -> Result<K>,
        mut report: impl FnMut(usize),
    ) -> Result<()> {
        self.reserve(len)?;
        let shape = self.shape;
        with_lanes!(L = shape.lanes, {
            let (mut keys, mut strangers) = ([K::default(); RUN], [false; RUN]);
            for start in (0..len).step_by(RUN) {
                let strangers = &mut strangers[..RUN.min(len - start)];
                self.sift::<L>(|n| key(start + n), &mut keys, strangers)?;
                for_each_set(
                    strangers,
                    #[inline(always)]
                    |n| {
                        let is_new = self.place::<L>(shape, keys[n % RUN])?;
                        is_new.then(|| report(start + n));
                        Ok::<_, Error>(())
                    },
                )?;
            }
            Ok(())
        })
    }

    /// Notes each key, and whether it is a stranger to its home line.
    ///
    /// The middle loop takes the cache misses. It is kept short, so that many fit in the
    /// processor's window, and no branch in it depends on what they bring.
    #[inline(always)]
    fn sift<const LANES: usize>(
        &self,
        mut key: impl FnMut(usize) -> Result<K>,
        keys: &mut [K; RUN],
        strangers: &mut [bool],
    ) -> Result<()> {
        let (shape, pages) = (self.shape, &self.pages[..]);
        let mut lines = [&pages[0][0]; RUN + AHEAD];
        for n in 0..strangers.len().min(RUN) {
            keys[n] = key(n)?;
            let (page, line) = shape.home(keys[n]);
            lines[n] = &pages[page][line];
            if n < AHEAD {
                prefetch(lines[n]);
            }
        }
        for (n, stranger) in strangers.iter_mut().take(RUN).enumerate() {
            prefetch(lines[n + AHEAD]);
            let slot = keys[n].widen() & slot_mask::<LANES>();
            *stranger = !lines[n].holds::<LANES>(slot) | (slot == 0);
        }
        // A stranger whose home is full will be looked for in the next line.
        for_each_set(strangers, |n| {
            let line = lines[n % RUN];
            prefetch(core::ptr::from_ref(line).wrapping_add((line.0[16 - LANES] != 0).into()));
            Ok(())
        })
    }

    #[inline(always)]
    fn place<const LANES: usize>(&mut self, shape: Shape, key: K) -> Result<bool> {
        let slot = key.widen() & slot_mask::<LANES>();
        if slot != 0 {
            let (page, home) = shape.home(key);
            let page = &mut self.pages[page];
            for step in 0..WINDOW {
                let line = &mut page[(home + step) & (shape.page_lines() - 1)];
                if let Some((lane, known)) = line.search::<LANES>(slot) {
                    if !known {
                        line.write::<LANES>(lane, slot);
                        self.len += 1;
                    }
                    return Ok(!known);
                }
            }
        }
        self.place_in_stash(key)
    }

    #[cold]
    fn place_in_stash(&mut self, key: K) -> Result<bool> {
        let hash = fixed_hash(&key);
        if self.stash.find(hash, |&known| known == key).is_some() {
            return Ok(false);
        }
        if self.stash.room() == 0 {
            self.stash.grow(1, fixed_hash, &mut || Ok(()))?;
        }
        self.stash.add(hash, key);
        self.len += 1;
        Ok(true)
    }

    /// Calls `visit` with each key, in no particular order.
    #[cfg(any(test, feature = "parallel"))]
    pub(crate) fn for_each(&self, mut visit: impl FnMut(K) -> Result<()>) -> Result<()> {
        for (index, page) in self.pages.iter().enumerate() {
            with_lanes!(
                L = self.shape.lanes,
                scan::<K, L>(self.shape, index, 0, page, &mut visit)
            )?;
        }
        self.stash.iter().try_for_each(|&key| visit(key))
    }

    #[inline(always)]
    pub(crate) fn reserve(&mut self, additional: usize) -> Result<()> {
        if self.len + additional.max(1) <= self.capacity {
            return Ok(());
        }
        self.grow(additional, &mut || Ok(()))
    }

    /// See [`is_due_to_grow`].
    pub(crate) fn grow_ahead(&mut self, poll: Checkpoint) -> Result<()> {
        let room = self.capacity.saturating_sub(self.len);
        if is_due_to_grow(self.len, room) { self.grow(room + 1, poll) } else { Ok(()) }
    }

    #[inline(never)]
    fn grow(&mut self, additional: usize, poll: Checkpoint) -> Result<()> {
        if self.broken.is_none() {
            self.broken = self.rebuild(additional, poll).err();
        }
        self.broken.clone().map_or(Ok(()), Err)
    }

    fn rebuild(&mut self, additional: usize, poll: Checkpoint) -> Result<()> {
        let (old, new) = (self.shape, Shape::holding(self.len + additional.max(1), self.bits));
        let page_bytes = |shape: Shape| shape.page_lines() * size_of::<Line>();
        let mut budget = self.charge.budget().clone();
        let (old_pages, old_stash) =
            (take(&mut self.pages), replace(&mut self.stash, Slots::new(&budget)));
        (self.shape, self.len, self.capacity) = (new, 0, 0);

        // How many slots of each line are taken: quicker than searching a line just written to.
        let split = (1 << new.page_bits) / old_pages.len().max(1);
        let mut filled = List::filled(0_u8, split << new.line_bits, &mut budget)?;
        if old_pages.is_empty() {
            self.add_pages(split)?;
        }
        for (index, page) in old_pages.into_iter().enumerate() {
            self.add_pages(split)?;
            filled.fill(0);
            for (first, lines) in (0..).step_by(POLLED_LINES).zip(page.chunks(POLLED_LINES)) {
                poll()?;
                with_lanes!(TO = new.lanes, {
                    with_lanes!(
                        FROM = old.lanes,
                        scan::<K, FROM>(
                            old,
                            index,
                            first,
                            lines,
                            #[inline(always)]
                            |key| self.refile::<TO>(new, key, &mut filled),
                        )
                    )
                })?;
            }
            self.charge.release(page_bytes(old));
        }
        for &key in old_stash.iter() {
            with_lanes!(L = new.lanes, self.place::<L>(new, key))?;
        }
        // With a line for every key, the table can never fill.
        self.capacity = if new.rest_bits == 0 { usize::MAX } else { new.capacity() };
        Ok(())
    }

    fn add_pages(&mut self, count: usize) -> Result<()> {
        let lines = self.shape.page_lines();
        for _ in 0..count {
            self.charge.add(lines * size_of::<Line>())?;
            headroom::take(lines * size_of::<Line>())?;
            let mut page = Page::new_in(HugePages);
            page.try_reserve_exact(lines).map_err(|_| Error::out_of_memory())?;
            page.resize(lines, Line::default());
            self.pages.try_reserve(1).map_err(|_| Error::out_of_memory())?;
            self.pages.push(page);
        }
        Ok(())
    }

    /// Puts a key known to be absent in one of the newest pages, whose lines `filled` describes.
    #[inline(always)]
    fn refile<const LANES: usize>(
        &mut self,
        shape: Shape,
        key: K,
        filled: &mut [u8],
    ) -> Result<()> {
        let slot = key.widen() & slot_mask::<LANES>();
        if slot != 0 {
            let (page, home) = shape.home(key);
            for step in 0..WINDOW {
                let line = (home + step) & (shape.page_lines() - 1);
                let lane = &mut filled[(page << shape.line_bits | line) & (filled.len() - 1)];
                if *lane < 16 {
                    self.pages[page][line].write::<LANES>(usize::from(*lane), slot);
                    *lane += LANES as u8;
                    self.len += 1;
                    return Ok(());
                }
            }
        }
        self.place_in_stash(key).map(drop)
    }
}

/// Calls `visit` with the keys in some lines of a page, from line number `first` on.
#[inline(always)]
fn scan<K: Word, const LANES: usize>(
    shape: Shape,
    page: usize,
    first: usize,
    lines: &[Line],
    mut visit: impl FnMut(K) -> Result<()>,
) -> Result<()> {
    for (at, line) in (first..).zip(lines) {
        for lane in (0..16).step_by(LANES) {
            match line.read::<LANES>(lane) {
                0 => break,
                slot => visit(shape.key_in::<K, LANES>(page, at, slot))?,
            }
        }
    }
    Ok(())
}
