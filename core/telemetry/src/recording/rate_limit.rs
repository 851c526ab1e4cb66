//! Calls a minute for each caller. An instance decides alone and at once, from its own count and
//! what it learned of the others' when it last wrote, so the limit is approximate.

use std::{collections::HashMap, mem, num::NonZeroU32, sync::Mutex, time::Duration};

use crate::table::{CallWriter, Period};
use futures_util::{StreamExt, stream};
use jiff::Timestamp;

use super::lock;

/// Callers name themselves, so there may be any number of them. Further ones are not limited.
const MOST_CALLERS: usize = 100_000;
const PARALLEL_UPDATES: usize = 16;

#[derive(Default)]
pub(super) struct RateLimit {
    minute: Mutex<Minute>,
}

#[derive(Default)]
struct Minute {
    start: i64,
    callers: HashMap<String, Count>,
}

#[derive(Default)]
struct Count {
    /// Of all instances, as far as this one knows.
    total: u64,
    unshared: u64,
}

impl RateLimit {
    pub(super) fn admit(
        &self,
        caller: String,
        limit: NonZeroU32,
        now: Timestamp,
    ) -> Result<(), Duration> {
        let start = Period::Minute.start(now);
        let mut minute = lock(&self.minute);
        if minute.start != start {
            *minute = Minute { start, callers: HashMap::new() };
        }
        if minute.callers.len() >= MOST_CALLERS && !minute.callers.contains_key(&caller) {
            return Ok(());
        }
        let count = minute.callers.entry(caller).or_default();
        if count.total >= limit.get().into() {
            let left = start + Period::Minute.seconds() - now.as_second();
            return Err(Duration::from_secs(left.unsigned_abs()));
        }
        count.total += 1;
        count.unshared += 1;
        Ok(())
    }

    /// A count that cannot be written is not retried: it would only matter for seconds.
    pub(super) async fn share(&self, writer: &CallWriter) {
        let (start, unshared): (_, Vec<_>) = {
            let mut minute = lock(&self.minute);
            let start = minute.start;
            let counts = minute.callers.iter_mut().filter(|(_, count)| count.unshared > 0);
            (
                start,
                counts
                    .map(|(caller, count)| (caller.clone(), mem::take(&mut count.unshared)))
                    .collect(),
            )
        };
        let update = |(caller, calls): (String, u64)| async move {
            let Ok(total) = writer.add_to_rate_counter(&caller, start, calls).await else { return };
            let mut minute = lock(&self.minute);
            if minute.start == start
                && let Some(count) = minute.callers.get_mut(&caller)
            {
                count.total = count.total.max(total + count.unshared);
            }
        };
        stream::iter(unshared).for_each_concurrent(PARALLEL_UPDATES, update).await;
    }
}

#[cfg(test)]
mod tests {
    use portico_embedded::Embedded;
    use portico_store::Store;

    use super::*;

    const TWO: NonZeroU32 = NonZeroU32::new(2).unwrap();
    const TEN: NonZeroU32 = NonZeroU32::new(10).unwrap();

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(1_800_000_000 + second).unwrap()
    }

    #[test]
    fn a_caller_past_the_limit_waits_for_the_next_minute_and_others_do_not() {
        let limit = RateLimit::default();
        assert_eq!(limit.admit("a".into(), TWO, at(1)), Ok(()));
        assert_eq!(limit.admit("a".into(), TWO, at(2)), Ok(()));
        assert_eq!(limit.admit("a".into(), TWO, at(45)), Err(Duration::from_secs(15)));
        assert_eq!(limit.admit("b".into(), TWO, at(45)), Ok(()));
        assert_eq!(limit.admit("a".into(), TWO, at(60)), Ok(()));
    }

    #[tokio::test]
    async fn instances_that_write_after_each_call_overshoot_by_one_call_each_at_most() {
        let embedded = Embedded::in_memory().unwrap();
        let writer = CallWriter::new(Store::local(&embedded.url()), 1, Duration::from_hours(1));
        let instances: [RateLimit; 3] = Default::default();
        let mut admitted = 0;
        for instance in instances.iter().cycle().take(30) {
            admitted += usize::from(instance.admit("a".into(), TEN, at(5)).is_ok());
            instance.share(&writer).await;
        }
        assert_eq!(admitted, 12);
    }
}
