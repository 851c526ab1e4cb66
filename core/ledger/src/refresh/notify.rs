//! Telling a team's webhook, in the form that Slack's incoming webhooks take.

use std::time::Duration;

use portico_protocol::VerticalId;
use reqwest::{Client, Url};
use serde_json::json;

const TIMEOUT: Duration = Duration::from_secs(5);
const MAX_LINES: usize = 20;
const MAX_LINE_CHARS: usize = 300;

/// Whether the webhook took the message.
pub(crate) async fn send(http: &Client, url: &Url, vertical: &VerticalId, news: &[&str]) -> bool {
    let body = json!({"text": message(vertical, news)});
    let reply = http.post(url.clone()).timeout(TIMEOUT).json(&body).send().await;
    // The URL is the webhook's password.
    match reply.map_err(reqwest::Error::without_url) {
        Ok(reply) if reply.status().is_success() => return true,
        Ok(reply) => tracing::warn!(%vertical, status = %reply.status(), "the webhook refused"),
        Err(error) => tracing::warn!(%vertical, %error, "the webhook cannot be reached"),
    }
    false
}

fn message(vertical: &VerticalId, news: &[&str]) -> String {
    let mut text = format!("Portico, {vertical}:");
    for line in news.iter().take(MAX_LINES) {
        text.push_str("\n• ");
        text.push_str(&escape(line));
    }
    if news.len() > MAX_LINES {
        text.push_str(&format!("\n… and {} more", news.len() - MAX_LINES));
    }
    text + &format!("\nDetails: `portico status {vertical}`")
}

/// Slack reads `<…>` as a link or a mention.
fn escape(line: &str) -> String {
    let line = line.chars().map(|c| if c.is_control() { ' ' } else { c }).take(MAX_LINE_CHARS);
    line.collect::<String>().replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_name_cannot_mention_the_channel_or_start_a_line() {
        assert_eq!(
            message(&"shop".into(), &["<!channel>\n& is withheld"]),
            "Portico, shop:\n• &lt;!channel&gt; &amp; is withheld\nDetails: `portico status shop`"
        );
    }
}
