//! Builds the card's nodes once, and patches them only where they differ, so that focus survives.

use super::Hooks;
use crate::refund::json::Json;
use web_sys::{Element, Node};

/// An element's depth, then its tag, part name and attributes, then its wording key.
pub type Row = (u8, &'static str, &'static str);

pub struct Parts(Vec<(&'static str, Element)>);

/// `description` is as in a [`Row`]: `button retry name=retry`.
pub fn append(parent: &Node, description: &'static str) -> Option<(&'static str, Element)> {
    let mut words = description.split_ascii_whitespace();
    let element = parent.owner_document()?.create_element(words.next()?).ok()?;
    let part = words.next()?;
    set_attribute(&element, "part", Some(part));
    for attribute in words {
        let name_length = attribute.bytes().take_while(|byte| *byte != b'=').count();
        let value = attribute.get(name_length + 1..).unwrap_or("");
        set_attribute(&element, attribute.get(..name_length)?, Some(value));
    }
    parent.append_child(&element).ok()?;
    Some((part, element))
}

pub fn set_attribute(element: &Element, name: &str, value: Option<&str>) {
    let _ = match value {
        Some(value) => element.set_attribute(name, value),
        None => element.remove_attribute(name),
    };
}

/// A live region would repeat text that is set again.
pub fn set_text(element: &Element, text: &str) {
    if element.text_content().as_deref() != Some(text) {
        element.set_text_content(Some(text));
    }
}

impl Parts {
    pub fn build(root: &Node, rows: &[Row], hooks: &Hooks) -> Option<Self> {
        let (mut parts, mut ancestors) = (Vec::new(), vec![root.clone()]);
        for &(depth, description, wording) in rows {
            ancestors.truncate(usize::from(depth) + 1);
            let (part, element) = append(ancestors.last()?, description)?;
            if !wording.is_empty() {
                set_text(&element, &hooks.say(wording, &Json::Null));
            }
            ancestors.push(element.clone().into());
            parts.push((part, element));
        }
        Some(Self(parts))
    }

    pub fn get(&self, part: &str) -> &Element {
        let found = self.0.iter().find(|(name, _)| *name == part);
        debug_assert!(found.is_some(), "the layout has no part {part}");
        &found.unwrap_or(&self.0[0]).1
    }

    pub fn attribute(&self, part: &str, name: &str, value: Option<&str>) {
        set_attribute(self.get(part), name, value);
    }

    pub fn show(&self, part: &str, is_shown: bool) {
        self.attribute(part, "hidden", (!is_shown).then_some(""));
    }

    /// A part with no text takes no room.
    pub fn text(&self, part: &str, text: &str) {
        set_text(self.get(part), text);
    }
}
