use std::time::Duration;
use std::{fs, thread};

use crate::schema::{Verdict, When};
use crate::{Code, Options, Partex};

const MEAN: &str = "def one():\n    return 1\n\ndef mean(marks: list[float]):\n    return sum(marks) / len(marks)\n";

fn partex() -> Partex {
    Partex::open().unwrap()
}

#[test]
fn each_operation_takes_a_selection() {
    let (partex, options, code) = (partex(), Options::default(), Code::text("stats.py", MEAN));
    assert_eq!(partex.run_code(&code.clone().definition("mean"), &options).unwrap().statements, [4, 5]);

    let crashes = |code: Code| partex.check(&[code], &options).unwrap().findings.len();
    assert_eq!([code.clone(), code.clone().definition("one"), code.clone().lines(5..=5)].map(crashes), [1, 0, 1]);

    let edited = Code::text("new.py", MEAN.replace("return 1", "return 2"));
    let verdict =
        |name| partex.diff(&code.clone().definition(name), &edited.clone().definition(name), &options).unwrap().verdict;
    assert_eq!(["one", "mean"].map(verdict), [Verdict::Different, Verdict::NoDifferenceFound]);

    let error = partex.diff(&code, &edited.definition("three"), &options).unwrap_err();
    assert_eq!((error.kind(), error.input()), ("selection", Some("new.py")));
}

#[test]
fn each_call_reads_the_project_as_it_is_then() {
    let (partex, folder) = (partex(), tempfile::tempdir().unwrap());
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    write("setup.py", "import os\nos.system('echo hi')");
    write("cart.py", "import rates\ndef show():\n    print(rates.RATE)\n");
    let (show, options) = (Code::file(folder.path().join("cart.py::show")), Options::default());
    for rate in [2, 3] {
        write("rates.py", &format!("RATE = {rate}"));
        assert_eq!(partex.run_code(&show, &options).unwrap().prefixes[0].stdout, format!("{rate}\n"));
    }

    let effects = |stages| partex.inspect(folder.path(), &Options { stages, ..options.clone() }).unwrap().effects.len();
    assert_eq!([vec![], vec![When::Import]].map(effects), [1, 0]);
}

#[test]
fn a_call_can_be_cancelled() {
    let options = Options { fuel: u64::MAX / 2, timeout: Duration::from_secs(3600), ..Options::default() };
    let partex = partex();
    let error = thread::scope(|scope| {
        let call = scope.spawn(|| partex.exec("while True: pass", &options));
        thread::sleep(Duration::from_millis(200));
        options.cancellation.cancel();
        call.join().unwrap().unwrap_err()
    });
    assert_eq!(error.kind(), "stopped");
    assert_eq!(partex.exec("print(1)", &Options::default()).unwrap().stdout, "1\n");
}
