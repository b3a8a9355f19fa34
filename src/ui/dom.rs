//! Builds the card's nodes once, and patches them only where they differ, so that focus survives.

use super::Hooks;
use crate::refund::{json::Json, text::cut};
use web_sys::{Element, Node};

pub struct Parts(Vec<(&'static str, Element)>);

/// `description` is a tag, a part name and attributes: `button retry name=retry`. Yields the part's
/// name and element.
pub fn append(parent: &Node, description: &'static str) -> Option<(&'static str, Element)> {
    let (tag, rest) = cut(description, b' ');
    let (part, mut attributes) = cut(rest, b' ');
    let element = parent.owner_document()?.create_element(tag).ok()?;
    set_attribute(&element, "part", Some(part));
    while !attributes.is_empty() {
        let (attribute, rest) = cut(attributes, b' ');
        let (name, value) = cut(attribute, b'=');
        set_attribute(&element, name, Some(value));
        attributes = rest;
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
    /// A line of `layout` is an indented description, then any wording key after a colon.
    pub fn build(root: &Node, mut layout: &'static str, hooks: &Hooks) -> Option<Self> {
        let (mut parts, mut ancestors) = (Vec::new(), vec![root.clone()]);
        while !layout.is_empty() {
            let (line, rest) = cut(layout, b'\n');
            let indent = line.len() - line.trim_ascii_start().len();
            let (description, wording) = cut(line.trim_ascii(), b':');
            ancestors.truncate(indent / 2 + 1);
            let (part, element) = append(ancestors.last()?, description)?;
            if !wording.is_empty() {
                set_text(&element, &hooks.say(wording, &Json::Null));
            }
            ancestors.push(element.clone().into());
            parts.push((part, element));
            layout = rest;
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
