//! Diagnostics as a log in SARIF 2.1.0.

use std::collections::HashMap;
use std::path::{Component, Path};

use indexmap::IndexSet;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_128;

use super::diagnostic::{Diagnostic, Level, Region, Role, Rule};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// All but what RFC 3986 calls unreserved.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub fn log(diagnostics: &[Diagnostic]) -> Value {
    // A file that was not checked is a result, since most viewers show nothing else.
    let (results, notifications): (Vec<_>, Vec<_>) =
        diagnostics.iter().partition(|it| it.rule.role == Role::Finding || it.file.is_some());
    let mut occurrences = HashMap::new();
    let result = |diagnostic: &&Diagnostic| {
        let hash = fingerprint(diagnostic);
        let occurrence = occurrences.entry(hash).and_modify(|it| *it += 1).or_insert(1);
        json!({
            "ruleId": diagnostic.rule.id,
            "level": level(diagnostic.level),
            "message": message(&diagnostic.message),
            "locations": Vec::from_iter(diagnostic.file.iter().map(|file| location(file, diagnostic.region))),
            "partialFingerprints": {"partex/v1": format!("{hash:032x}:{occurrence}")},
        })
    };
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "partex",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": descriptors(&results),
                "notifications": descriptors(&notifications),
            }},
            "invocations": [{
                "executionSuccessful": diagnostics.iter().all(|it| it.rule.role != Role::Gap),
                "toolExecutionNotifications": Vec::from_iter(notifications.iter().copied().map(notification)),
            }],
            "columnKind": "unicodeCodePoints",
            "results": Vec::from_iter(results.iter().map(result)),
        }],
    })
}

fn notification(diagnostic: &Diagnostic) -> Value {
    json!({
        "descriptor": {"id": diagnostic.rule.id},
        "level": level(diagnostic.level),
        "message": message(&diagnostic.message),
    })
}

fn descriptors(diagnostics: &[&Diagnostic]) -> Vec<Value> {
    let rules: IndexSet<&Rule> = diagnostics.iter().map(|it| &it.rule).collect();
    rules.iter().map(|rule| json!({"id": rule.id, "shortDescription": {"text": rule.description}})).collect()
}

fn level(level: Level) -> &'static str {
    match level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "note",
    }
}

/// Even in plain text, `{0}` would be a placeholder and `[a](b)` a link.
fn message(text: &str) -> Value {
    let unlinked = text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    json!({"text": unlinked.replace('{', "{{").replace('}', "}}")})
}

fn location(file: &Path, region: Option<Region>) -> Value {
    let artifact = match file.is_absolute() {
        true => json!({"uri": format!("file:///{}", uri(file))}),
        false => json!({"uri": uri(file), "uriBaseId": "%SRCROOT%"}),
    };
    let region = match region {
        Some(Region { line, end_line, columns: Some((column, end)) }) => {
            json!({"startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end})
        }
        Some(Region { line, end_line, columns: None }) => json!({"startLine": line, "endLine": end_line}),
        // GitHub wants a line for each result.
        None => json!({"startLine": 1}),
    };
    json!({"physicalLocation": {"artifactLocation": artifact, "region": region}})
}

fn uri(file: &Path) -> String {
    let names = file.components().filter(|it| *it != Component::RootDir);
    Vec::from_iter(names.map(|it| percent_encode(it.as_os_str().as_encoded_bytes(), RESERVED).to_string())).join("/")
}

fn fingerprint(Diagnostic { rule, file, identity, .. }: &Diagnostic) -> u128 {
    xxh3_128(format!("{}\0{}\0{identity}", rule.id, file.as_deref().map(uri).unwrap_or_default()).as_bytes())
}
