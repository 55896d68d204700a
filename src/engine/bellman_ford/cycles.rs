//! Whether a cycle is negative, judged by its own costs, with no overflow and beyond any rounding.

use crate::cost::Cost;
use crate::engine::question::priority;

pub(super) fn is_negative<C: Cost>(steps: impl ExactSizeIterator<Item = C> + Clone) -> bool {
    let (count, positives) = (steps.len(), steps.clone().filter(|step| *step >= C::ZERO));
    let (mut costs, mut gains) = (positives.clone(), steps.filter(|step| *step < C::ZERO));

    // Each step is taken towards zero while there is one, so a sum can overflow only once its sign is certain.
    let mut sum = C::ZERO;
    loop {
        let next = if sum < C::ZERO {
            costs.next().or_else(|| gains.next())
        } else {
            gains.next().or_else(|| costs.next())
        };
        let Some(step) = next else { break };
        let Some(more) = sum.checked_add(step) else { return step < C::ZERO };
        sum = more;
    }

    // Each step may be off by a unit in the last place of the positive costs. A sum that vanishes beside some multiple of those
    // is therefore noise, while for a type that adds exactly none ever vanishes.
    let scale = positives.fold(C::ZERO, priority).times(4.0 * count as f64);
    sum < C::ZERO && scale.checked_add(sum).is_none_or(|less| less < scale)
}
