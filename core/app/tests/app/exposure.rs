use portico_access::Area;
use portico_app::{App, Place};
use portico_config::Environment;

use crate::parse;

#[test]
fn dashboards_are_open_only_where_no_other_machine_reaches_them() {
    let watch = |address| Some(("AWS_LAMBDA_RUNTIME_API", address));
    for (place, config, variable, is_open) in [
        (Place::Loopback, "", None, true),
        (Place::Loopback, "public_url = \"https://tunnel.example\"", None, false),
        (Place::Loopback, "access.allowed_hosts = [\"tunnel.example\"]", None, false),
        (Place::Loopback, "access.allowed_origins = [\"*\"]", None, false),
        (Place::Loopback, "access.allowed_origins = [\"https://console.example\"]", None, true),
        (Place::Network, "", None, false),
        (Place::Watch, "", watch("http://127.0.0.1:9000/.rt/logs"), true),
        (Place::Watch, "", watch("http://[::]:9000/.rt/logs"), false),
        (Place::SamLocal, "", None, true),
        (Place::SamLocal, "", Some(("PORTICO_SECRET", "s")), false),
        (Place::Lambda, "", None, false),
    ] {
        let environment = Environment::from_iter(variable);
        let app = App::new(parse(config, &[]).unwrap(), environment, place, None);
        assert_eq!(
            app.access_control().is_open(Area::Page),
            is_open,
            "{place:?} {config} {variable:?}"
        );
    }
}
