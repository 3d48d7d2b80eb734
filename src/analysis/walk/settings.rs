//! `configparser`, whose parser stands for the file that it has read: a dictionary of sections.

use super::Walker;
use super::calls::Call;
use crate::analysis::Symbol;
use crate::types::Type;

impl<'a> Walker<'a> {
    pub(super) fn sections(&self, parser: u32) -> Symbol {
        self.settings.get(&parser).cloned().unwrap_or_default()
    }

    pub(super) fn call_settings_method(&mut self, parser: u32, name: &str, call: &Call<'a>) -> Option<Symbol> {
        let (sections, first) = (self.sections(parser), call.argument(0));
        Some(match name {
            "read" => {
                let path = if let Symbol::Collection(_) = first { self.each(&first) } else { first };
                let content = self.touch_file("ini", &path, None, Type::Unknown);
                self.settings.insert(parser, content);
                Symbol::of_type(Type::List)
            }
            "get" | "getint" | "getfloat" | "getboolean" | "has_option" => {
                let section = self.item(&sections, &first);
                let value = self.item(&section, &call.argument(1));
                match name {
                    "get" => value,
                    _ => self.call_library("int", &Call::new(call.node, vec![value])),
                }
            }
            "items" | "options" | "has_section" | "set" => {
                self.item(&sections, &first);
                return None;
            }
            _ => return None,
        })
    }
}
