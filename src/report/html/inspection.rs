//! What the template of an inspection is given.

use serde_json::{Value, json};

use super::result::listed;
use crate::report::inspection::summary;
use crate::report::phrases;
use crate::schema::{InspectedFile, Inspection, PackageEffect};

pub fn context(inspection: &Inspection) -> Value {
    let of_a_stage = |effects: &[PackageEffect]| {
        let placed = effects.iter().map(|it| (format!("{}:{}", it.file, it.effect.line), &it.effect));
        json!({"name": effects[0].when.phrase(), "effects": listed(placed)})
    };
    let unreached = |it: &InspectedFile| {
        (!it.unreached.is_empty()).then(|| json!([it.file, phrases::lines(&it.unreached, &it.statements)]))
    };
    json!({
        "id": inspection.id,
        "sha256": inspection.sha256,
        "closing": summary::closing(inspection),
        "notes": inspection.notes,
        "topics": summary::topics(inspection),
        "blind_spots": summary::blind_spots(inspection),
        "unreached": inspection.files.iter().filter_map(unreached).collect::<Value>(),
        "stages": inspection.effects.chunk_by(|a, b| a.when == b.when).map(of_a_stage).collect::<Value>(),
    })
}
