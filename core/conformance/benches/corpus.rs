//! Times `check_all` on a folder of saved lists, and on ten times as many verticals.
//!
//! `cargo bench -p portico-conformance -- FOLDER`

use std::{
    env,
    error::Error,
    fs,
    time::{Duration, Instant},
};

use portico_conformance::{Rulebook, Subject, check_all};
use portico_protocol::{Namespace, Offer, VerticalId, json};

const RUNS: usize = 5;

fn main() -> Result<(), Box<dyn Error>> {
    let Some(folder) = env::args().skip(1).find(|argument| !argument.starts_with('-')) else {
        println!("Give the absolute path of a folder of saved tools/list results.");
        return Ok(());
    };
    let mut offers = Vec::new();
    for entry in fs::read_dir(folder)? {
        let mut list = json::parse(&fs::read(entry?.path())?, json::MAX_DEPTH)?;
        offers.push(Offer {
            tools: serde_json::from_value(list["tools"].take())?,
            ..Offer::default()
        });
    }
    let once = measure(&offers, 1);
    let tenfold = measure(&offers, 10);
    println!("10 times the tools cost {:.1} times the time", tenfold.div_duration_f64(once));
    Ok(())
}

/// Copies are the worst case for the ambiguity search: every tool has a twin in each.
fn measure(offers: &[Offer], copies: usize) -> Duration {
    let verticals: Vec<_> = (0..offers.len() * copies)
        .map(|number| format!("v{number}"))
        .map(|name| (VerticalId::from(name.as_str()), Namespace::new(name)))
        .collect();
    let rulebook = &Rulebook::default();
    let subjects: Vec<_> = verticals
        .iter()
        .zip(offers.iter().cycle())
        .map(|((vertical, namespace), offer)| Subject {
            vertical,
            namespace,
            offer,
            rulebook,
            url: None,
        })
        .collect();
    let mut findings = 0;
    let mut times = [Duration::ZERO; RUNS].map(|_| {
        let start = Instant::now();
        findings = check_all(&subjects, &[]).iter().map(|verdict| verdict.findings().count()).sum();
        start.elapsed()
    });
    times.sort();
    let (median, tools) =
        (times[RUNS / 2], subjects.iter().map(|s| s.offer.tools.len()).sum::<usize>());
    println!(
        "{tools} tools in {} verticals: {findings} findings in {median:.0?} (median of {RUNS})",
        subjects.len()
    );
    median
}
