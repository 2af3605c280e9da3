//! The generated part of the manual is current.

use std::{env, fs};

use schedlab_policies::Registry;

use crate::support::in_repository;

const MARK: &str = "<!-- The table is generated: SCHEDLAB_REWRITE_DOCS=1 cargo test -p schedlab manual -->\n\n";

#[test]
fn the_table_of_keys_is_that_of_the_code() {
    let path = in_repository("docs/keys.md");
    let page = fs::read_to_string(&path).unwrap();
    let current =
        [page.split_once(MARK).unwrap().0, MARK, &schedlab_scenarios::key_table(&Registry::default())].concat();
    if env::var_os("SCHEDLAB_REWRITE_DOCS").is_some() {
        fs::write(&path, &current).unwrap();
    }
    assert!(fs::read_to_string(&path).unwrap() == current, "docs/keys.md is stale. {MARK}");
}
