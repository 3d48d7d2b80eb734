//! Contexts that make their last call twice.

use super::{Context, Form, Item, RECEIVER, Section, Value};

impl Context {
    /// `None` if its driver does not end in a call.
    pub fn calling_again(&self) -> Option<Self> {
        let Item::Call(call) = self.driver.items.last()? else { return None };
        Some(self.appending(Section::Driver, [Item::Call(call.substituted(&|_| None))]))
    }

    /// With `Cart().add(1)` as two statements, so that more can be done to that cart.
    pub fn with_a_named_receiver(&self) -> Option<Self> {
        let (Item::Call(call), before) = self.driver.items.split_last()? else { return None };
        let receiver = call.unwrapped().chain().find_map(|link| match link.form() {
            Form::Attribute(owner, _) if owner.as_call().is_some() => Some(owner),
            _ => None,
        })?;
        let call = call.substituted(&|it| it.is(receiver).then(|| Value::variable(RECEIVER)));
        let driver = before.iter().cloned().chain([Item::bind(RECEIVER, receiver.clone()), Item::Call(call)]);
        Some(self.without_driver().appending(Section::Driver, driver))
    }

    /// The same Python, of values that it shares with no other context.
    pub fn copied(&self) -> Self {
        self.replacing(&[])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_method_is_called_again_on_a_new_object_or_on_the_same() {
        let context = Context::of("", "Cart([]).add(1)");
        assert_eq!(context.calling_again().unwrap().driver(), "Cart([]).add(1)\nCart([]).add(1)\n");
        let twice = context.with_a_named_receiver().unwrap().calling_again().unwrap();
        assert_eq!(twice.driver(), "_instance = Cart([])\n_instance.add(1)\n_instance.add(1)\n");
        assert_eq!(Context::of("", "add(1)").with_a_named_receiver(), None);
    }
}
