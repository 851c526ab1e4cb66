use portico_access::Grant;
use portico_testkit::{Answer, Project, http};
use scraper::Html;
use serde_json::json;

use super::{HTML, JSON, SECRET, Site, attribute, escaped, reviewer, texts, token};

/// Routes that show a reviewer both teams, and so must show a team only itself.
const SHARED_ROUTES: [&str; 11] = [
    "/dashboard",
    "/conformance",
    "/feedback",
    "/versioning",
    "/widgets/preview",
    "/logs",
    "/logs/feed",
    "/logs/conversations",
    "/logs/conversations/chat",
    "/logs/health",
    "/logs/insights",
];

const VAULT_ROUTES: [&str; 13] = [
    "/dashboard/verticals/vault",
    "/versioning?vertical=vault",
    "/conformance?vertical=vault",
    "/feedback/vault",
    "/feedback?vertical=vault",
    "/versioning/vault",
    "/widgets/preview/vault/vault-card",
    "/widgets/frame?uri=ui://vault/vault-card.html",
    "/logs?vertical=vault",
    "/logs/feed?vertical=vault",
    "/logs/conversations?vertical=vault",
    "/logs/insights?vertical=vault",
    "/sandbox/widget?vertical=vault&uri=ui://vault/vault-card.html",
];

fn shop_team() -> String {
    token(SECRET, Grant::Team { verticals: vec!["shop".into()] }, 60)
}

fn named(site: &Site, name: &str, grant: &[&str]) -> String {
    let made = site.portico.project.run(&[&["token", "--name", name][..], grant].concat());
    made.exits(0).stdout.trim().to_owned()
}

fn revoked(site: &Site) -> String {
    let token = named(site, "leaked", &["--write"]);
    site.portico.project.run(&["revoke", "leaked"]).exits(0);
    token
}

/// Both teams get a good and a refused call. Returns the route of vault's last one.
async fn make_calls(site: &Site) -> String {
    let mut last = json!(null);
    for tool in ["shop_search_items", "shop_get_item", "vault_search_items", "vault_get_item"] {
        last = site.call(tool, json!({})).await;
    }
    portico_testkit::eventually("the rollups are stored", async || {
        (site.json("/logs/health").await.json["totals"]["calls"] == 4).then_some(())
    })
    .await;
    format!("/logs/calls/{}", last["key"].as_str().unwrap())
}

#[tokio::test]
async fn no_route_opens_without_a_good_token() {
    let site = Site::start();
    let call = make_calls(&site).await;
    let refused = [
        (None, "needs an access token"),
        (Some("nonsense".into()), "not valid"),
        (Some(token("another secret", Grant::Reviewer, 60)), "not valid"),
        (Some(token(SECRET, Grant::Reviewer, -1)), "has expired"),
        (Some(revoked(&site)), "revoked"),
        (Some(token(SECRET, Grant::Preview { vertical: "shop".into() }, 60)), "something else"),
    ];
    for route in SHARED_ROUTES.into_iter().chain(VAULT_ROUTES).chain([call.as_str(), "/sandbox"]) {
        for (token, reason) in &refused {
            let script = site.fetch(route, JSON, token.as_deref()).await;
            assert_eq!(script.status, 401, "{route}");
            assert!(script.json["error"].as_str().unwrap().contains(reason), "{}", script.text);

            let browser = site.fetch(route, HTML, token.as_deref()).await;
            assert_eq!(browser.status, 401, "{route}");
            assert_eq!(texts(&Html::parse_document(&browser.text), "h1"), ["Sign in"]);
        }
        assert_eq!(site.json(route).await.status, 200, "{route}");
    }
}

#[tokio::test]
async fn a_team_sees_its_own_vertical_and_no_other() {
    let site = Site::start();
    let call = make_calls(&site).await;
    let (reviewer, team) = (reviewer(), shop_team());
    for accept in [HTML, JSON] {
        for route in SHARED_ROUTES.into_iter().chain(["/sandbox?format=json"]) {
            let all = site.fetch(route, accept, Some(&reviewer)).await;
            assert!(all.text.contains("vault"), "{route} as {accept}");
            let own = site.fetch(route, accept, Some(&team)).await;
            assert_eq!(own.status, 200, "{route}");
            assert!(own.text.contains("shop"), "{route} as {accept}");
            assert!(!own.text.contains("vault"), "{route}: {}", own.text);
        }
        for route in VAULT_ROUTES {
            assert_eq!(site.fetch(route, accept, Some(&team)).await.status, 403, "{route}");
            let own = route.replace("vault", "shop");
            assert_eq!(site.fetch(&own, accept, Some(&team)).await.status, 200, "{own}");
        }
        assert_eq!(site.fetch(&call, accept, Some(&team)).await.status, 404);
    }
    let by_tool = site.fetch("/logs?tool=vault_get_item", JSON, Some(&team)).await;
    assert_eq!(by_tool.json["calls"], json!([]));
}

#[tokio::test]
async fn each_token_reaches_just_what_it_was_made_for() {
    let site = Site::start();
    let tokens = [
        None,
        Some(revoked(&site)),
        Some(token(SECRET, Grant::Preview { vertical: "shop".into() }, 60)),
        Some(named(&site, "vault-ci", &["--vertical", "vault", "--write"])),
        Some(named(&site, "shop-pr", &["--vertical", "shop"])),
        Some(reviewer()),
        Some(named(&site, "shop-ci", &["--vertical", "shop", "--write"])),
    ];
    let change = |command: serde_json::Value| Some(json!({"command": command, "dryRun": true}));
    let (shop, offer) = (json!({"name": "shop"}), json!(portico_protocol::Offer::default()));
    let publish =
        |force: bool| json!({"publish": {"vertical": "shop", "only": [], "force": force}});
    let list = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"});
    // None, revoked, preview, another team's, read-only, a reviewer's, the team's that writes.
    let reads = [401, 401, 403, 403, 200, 200, 200];
    let writes = [401, 401, 403, 403, 403, 403, 200];
    for (route, body, expected) in [
        ("/control/audit?vertical=shop", None, reads),
        ("/control/release?vertical=shop", None, reads),
        ("/control/plan/shop", Some(offer), reads),
        ("/previews?vertical=shop&seconds=60", Some(json!({})), reads),
        ("/mcp/scope/shop?bypass-conformance=true", Some(list), reads),
        ("/control/changes", change(publish(false)), writes),
        ("/control/changes", change(json!({"retire": shop})), writes),
        ("/control/changes", change(json!({"resume": shop})), writes),
        ("/control/changes", change(json!({"suspend": {"subject": shop, "message": "x"}})), writes),
        // It has no earlier release.
        (
            "/control/changes",
            change(json!({"rollback": {"vertical": "shop"}})),
            [401, 401, 403, 403, 403, 403, 409],
        ),
        ("/control/changes", change(publish(true)), [401, 401, 403, 403, 403, 403, 403]),
        // A refresh, of the token's own verticals.
        ("/control/changes", change(json!(null)), [401, 401, 403, 200, 403, 403, 200]),
    ] {
        let mut statuses = Vec::new();
        for token in &tokens {
            let url = site.portico.url(route);
            let request =
                body.as_ref().map_or(http().get(&url), |body| http().post(&url).json(body));
            // A reviewer's cookie counts for nothing on these routes.
            let request = request.header("cookie", format!("portico_token={}", reviewer()));
            let request = token.iter().fold(request, |request, it| request.bearer_auth(it));
            statuses.push(Answer::to(request).await.status);
        }
        assert_eq!(statuses, expected, "{route} {body:?}");
    }
}

async fn post(site: &Site, path: &str, fields: &[(&str, &str)]) -> Answer {
    let fields = fields.iter().map(|(name, value)| format!("{name}={}", escaped(value)));
    let body = fields.collect::<Vec<_>>().join("&");
    let request = http().post(site.portico.url(path)).header("accept", HTML);
    Answer::to(request.header("content-type", "application/x-www-form-urlencoded").body(body)).await
}

#[tokio::test]
async fn signing_in_sets_a_cookie_and_leads_back() {
    let site = Site::start();
    let form = Html::parse_document(&site.fetch("/logs?status=error", HTML, None).await.text);
    let action = attribute(&form, "form", "action");
    let next = attribute(&form, "[name=next]", "value");

    let wrong = post(&site, &action, &[("token", "nonsense"), ("next", &next)]).await;
    assert_eq!((wrong.status, wrong.header("set-cookie")), (401, None));
    assert!(texts(&Html::parse_document(&wrong.text), "[role=alert]")[0].contains("not valid"));

    let token = shop_team();
    let pasted = format!(" {token}\r\n");
    let signed_in = post(&site, &action, &[("token", &pasted), ("next", &next)]).await;
    assert_eq!((signed_in.status, signed_in.header("location")), (303, Some("/logs?status=error")));
    let (cookie, attributes) = signed_in.header("set-cookie").unwrap().split_once(';').unwrap();
    assert!(attributes.contains("; HttpOnly; SameSite=Strict"), "{attributes}");
    let seconds = attributes.split("Max-Age=").nth(1).unwrap().split(';').next().unwrap();
    assert!(
        seconds.parse::<u32>().unwrap() > 3600,
        "it outlasts the token, to say that it expired"
    );

    let page =
        Answer::to(http().get(site.portico.url("/dashboard")).header("cookie", cookie)).await;
    assert_eq!(texts(&Html::parse_document(&page.text), ".who span"), ["Team shop"]);

    let signed_out = post(&site, "/dashboard/sign-out", &[]).await;
    assert!(signed_out.header("set-cookie").unwrap().contains("=; Path=/; Max-Age=0;"));
    assert!(!site.portico.stderr().contains(&token));
}

#[tokio::test]
async fn signing_in_never_leads_to_another_site() {
    let site = Site::start();
    for next in ["https://example.com", "//example.com", "/\\example.com", "/\t/example.com", ""] {
        let answer = post(&site, "/logs/sign-in", &[("token", &reviewer()), ("next", next)]).await;
        assert_eq!(answer.header("location"), Some("/logs"), "{next:?}");
    }
}

#[tokio::test]
async fn pages_are_open_on_loopback_and_closed_behind_a_public_url() {
    assert_eq!(Project::demo().dev().get("/feedback").await.status, 200);
    let tunnelled =
        Project::demo().start(&["dev", "--port", "0", "--public-url", "https://portico.example"]);
    assert_eq!(tunnelled.get("/feedback").await.status, 401);
}
