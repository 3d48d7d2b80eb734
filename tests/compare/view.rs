//! What a person reads of a comparison of two files.

use super::*;

const SHIPPING: &str = "def shipping(weight: int) -> int:\n    return 15 if weight == 30 else 5\n";

fn pair(old: &str, new: &str) -> Workspace {
    Workspace::new().with("old.py", old).with("new.py", new)
}

#[test]
fn a_difference_is_one_call_with_both_results() {
    let workspace = pair(SHIPPING, &SHIPPING.replace("15", "5"));
    assert_eq!(
        workspace.run("diff old.py new.py").ends(1).stdout,
        "different  old.py → new.py\n    shipping(30): 15 → 5\n\nDifferent: 1 distinct difference; --details shows more\n"
    );
    let markdown = workspace.run("diff old.py new.py --format markdown").ends(1).stdout;
    assert!(markdown.ends_with("- **different** `old.py` → `new.py`\n  - `shipping(30)`: `15` → `5`\n"), "{markdown}");
    let comparison = workspace.run("diff old.py new.py --format json").ends(1).json();
    assert_eq!(comparison["differences"][0]["example"], "shipping(30)");
}

#[test]
fn details_have_the_context_and_both_behaviours() {
    let workspace = pair(SHOP, &SHOP.replace("/= 2", "/= 4"));
    let view = workspace.run("diff old.py::Cart.total new.py::Cart.total --details").ends(1).stdout;
    for expected in ["-  28 │", "+  28 │", "Difference 1 through new line 28", "HALF", "result of", "Different: "] {
        assert!(view.contains(expected), "{view}");
    }
}

#[test]
fn a_renamed_function_is_compared_with_what_it_was() {
    let renamed = SHIPPING.replace("shipping", "postage");
    pair(SHIPPING, &renamed).run("diff old.py new.py").ends(0);
    let workspace = pair(SHIPPING, &renamed.replace("15", "5"));
    for arguments in ["diff old.py new.py", "diff old.py::shipping new.py::postage"] {
        let view = workspace.run(arguments).ends(1).stdout;
        assert!(view.contains("postage(30): 15 → 5"), "{view}");
    }
}

#[test]
fn both_versions_must_be_named_and_exist() {
    let workspace = pair(SHIPPING, SHIPPING);
    workspace.run("diff old.py").ends(2).says("name two versions");
    assert_eq!(workspace.run("diff old.py gone.py --json").ends(2).json()["error"]["kind"], "missing");
}
