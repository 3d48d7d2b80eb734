//! Layers, and the pool that they run in.

use std::sync::Mutex;

use crate::limits::Limits;
use crate::sandbox::protocol::Request;
use crate::sandbox::runtime::{Layer, Runtime};
use crate::sandbox::{Checkpoints, Error, Sandbox, Settings, assets};
use crate::supervision::on_deep_stack;

#[test]
fn layers_stack_and_are_built_once() {
    let folder = tempfile::tempdir().unwrap();
    let test = || {
        let mut runtime = Runtime::open(assets::core(), &Settings::default(), &|_| ()).unwrap();
        runtime.move_cache(folder.path());
        let first = Layer { step: "first", setup: "import sys; sys.trail = [1]" };
        let second = Layer { step: "second", setup: "sys.trail.append(2)" };
        let steps = Mutex::new(Vec::new());
        let trail = |layers: &[Layer]| {
            let snapshot = runtime.snapshot(layers, &|step| steps.lock().unwrap().push(step.to_owned()))?;
            let request = Request::Script { source: "import sys; sys.trail.append(0); print(sys.trail)" };
            Ok::<_, Error>(
                runtime.serve(&snapshot, &request, &Checkpoints::default(), &Limits::default())?.into_trace().stdout,
            )
        };
        let boot = assets::LAYERS[0];
        assert_eq!(trail(&[boot, first, second]).unwrap(), "[1, 2, 0]\n");
        assert_eq!(trail(&[boot, first]).unwrap(), "[1, 0]\n");
        assert_eq!(*steps.lock().unwrap(), [boot.step, "first", "second"]);

        let error = trail(&[boot, Layer { step: "failing", setup: "1 / 0" }]).unwrap_err();
        assert!(error.to_string().contains("ZeroDivisionError"), "{error}");
    };
    on_deep_stack(test).unwrap();
}

#[test]
fn runs_beyond_the_slots_wait_their_turn() {
    let sandbox = Sandbox::open_with(&Settings { max_instances: 1, ..Settings::default() }, &|_| ()).unwrap();
    let run = || sandbox.script("sum(range(100_000))", &Limits::default()).unwrap();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| on_deep_stack(run).unwrap());
        }
    });
}
