use std::collections::BTreeMap;
use std::sync::Arc;

use super::*;
use crate::python::SourceFile;
use crate::types::Type;

struct Files(BTreeMap<&'static str, &'static str>);

impl SourceFiles for Files {
    fn module(&self, name: &str) -> Option<SourceFile> {
        let is_package = self.0.keys().any(|other| other.starts_with(&format!("{name}.")));
        Some(SourceFile { text: (*self.0.get(name)?).to_owned(), is_package })
    }

    fn project_modules(&self) -> Vec<&str> {
        self.0.keys().copied().collect()
    }
}

fn with_project(source: &str, files: &[(&'static str, &'static str)]) -> Declarations {
    let sources: Arc<dyn SourceFiles> = Arc::new(Files(files.iter().copied().collect()));
    let installed = Installed { sources: Some(sources), ..Installed::default() };
    Declarations::new(source, &installed, &AnalysisOptions::default())
}

fn parameter_types(declarations: &Declarations, function: &str) -> Vec<String> {
    declarations.function(function).unwrap().parameters.iter().map(|it| it.ty.to_string()).collect()
}

fn makers(declarations: &Declarations, class: &str) -> Vec<String> {
    let written = |maker: &Maker| match &maker.parameters {
        Some(parameters) => {
            let names = parameters.iter().map(|it| format!("{}{}", it.name, if it.is_optional { "?" } else { "" }));
            format!("{}({})", maker.address, names.collect::<Vec<_>>().join(", "))
        }
        None => maker.address.to_string(),
    };
    declarations.makers(&Type::Named(class.into())).iter().map(written).collect()
}

#[test]
fn aliases_and_type_variables_are_seen_through() {
    let source = "import typing as t\nfrom typing_extensions import Self\n\
        Id = t.NewType('Id', int)\nN = t.TypeVar('N', int, float)\nS = t.TypeVar('S', bound='str')\n\
        Tree = t.Union[int, list['Tree']]\ntype Pair = tuple[Id, S]\n\
        def f[B: bytes](a: Id, b: N, c: 't.Annotated[S, 1]', d: Tree, e: Pair, f: B): pass\n\
        class Box:\n    def join(self, other: Self): pass\n";
    let declarations = with_project(source, &[]);
    let expected = ["int", "int | float", "str", "int | list[Any]", "tuple[int, str]", "bytes"];
    assert_eq!(parameter_types(&declarations, "f"), expected);
    assert_eq!(parameter_types(&declarations, "Box.join"), ["Box"]);
}

#[test]
fn a_name_is_followed_to_the_module_that_defines_it() {
    let source =
        "if TYPE_CHECKING:\n    from shop import Cart\n    import shop.parts as p\ndef f(a: Cart, b: p.Line): pass";
    let files = [("shop", "from .parts import *"), ("shop.parts", "class Cart: pass\nclass Line: pass")];
    assert_eq!(parameter_types(&with_project(source, &files), "f"), ["shop.parts.Cart", "shop.parts.Line"]);
}

#[test]
fn imports_in_a_circle_lead_nowhere() {
    let files = [("a", "from b import X\nfrom b import *"), ("b", "from a import X\nfrom a import *")];
    let declarations = with_project("from a import X, Y\ndef f(x: X, y: Y): pass", &files);
    assert!(declarations.function("f").unwrap().parameters.iter().all(|it| declarations.class(&it.ty).is_none()));
}

#[test]
fn each_kind_of_class_has_its_makers() {
    let source = "import abc, attrs, enum\nfrom dataclasses import dataclass, field\nfrom typing import ClassVar, Protocol\n\
        class Size(enum.Enum):\n    S = 1\n    L = 2\n\
        @dataclass\nclass Base:\n    id: int\n    count: ClassVar[int] = 0\n\
        @dataclass\nclass Order(Base):\n    lines: list = field(default_factory=list)\n    seen: int = field(init=False)\n\
        \x20   @classmethod\n    def parse(cls, text): return cls(1)\nEMPTY = Order(0)\n\
        @attrs.define\nclass Point:\n    _x: int\n\
        class Shape(abc.ABC):\n    def __init__(self, fill=None): pass\n    @abc.abstractmethod\n    def area(self): pass\n\
        class Disc(Shape):\n    def __init__(self, r, **rest): super().__init__(**rest)\n    def area(self): pass\n\
        class Flat(Protocol):\n    def area(self): pass\n\
        class Refusal(ValueError): pass\n";
    let declarations = with_project(source, &[]);
    assert_eq!(makers(&declarations, "Size"), ["Size.S", "Size.L"]);
    assert_eq!(makers(&declarations, "Order"), ["Order(id, lines?)", "Order.parse(text)", "EMPTY"]);
    assert_eq!(makers(&declarations, "Point"), ["Point(x)"]);
    assert_eq!(makers(&declarations, "Shape"), ["Disc(r, fill?)"]);
    assert_eq!(makers(&declarations, "Flat"), ["Disc(r, fill?)"]);
    assert_eq!(makers(&declarations, "Refusal"), ["Refusal(message)"]);
}

#[test]
fn examples_come_from_doctests_tests_and_callers() {
    let source = "def size(n, unit='B'):\n    '''\n    >>> size(3000)\n    '3 kB'\n    '''\n";
    let test = "@pytest.mark.parametrize('n, text', [(7, '7 B')])\ndef test(n, text):\n    size(n)\n\
                \x20   with pytest.raises(TypeError):\n        size(None)\n";
    let files =
        [("app", "def main(x):\n    unit = 'b'\n    size(x, unit=unit)\n    size(1, 2, 3)"), ("test_size", test)];
    let declarations = with_project(source, &files);
    let examples = declarations.examples(&declarations.function("size").unwrap());
    let shown: Vec<_> = examples.iter().flat_map(|it| &it.0).map(|(name, data)| format!("{name}={data}")).collect();
    assert_eq!(shown, ["n=3000", "n=7", "unit='b'"]);
}

#[test]
fn words_come_from_tables_and_patterns_that_a_function_leads_to() {
    let source = "import re\nUNITS = ['km']\nNUMBER = r'\\d+'\nLENGTH = re.compile(rf'{NUMBER}{{2}}' + 'm', re.VERBOSE)\n\
        def check(text): return LENGTH.match(text)\n\
        def f(text, unit):\n    if unit in UNITS and check(text) > 60 * 60:\n        raise ValueError('bad')\n";
    let declarations = with_project(source, &[]);
    let vocabulary = declarations.vocabulary(&declarations.function("f").unwrap());
    let beside = |name: &str| -> Vec<Term> {
        vocabulary.words.iter().filter(|it| it.beside.iter().any(|it| it == name)).map(|it| it.term.clone()).collect()
    };
    assert_eq!(beside("unit"), [Term::Constant("km".into())]);
    assert!(beside("text").contains(&Term::Pattern(r"(?x)\d+{2}m".into())));
    assert!(beside("text").contains(&Term::Constant(crate::python::Literal::Int(3600))));
    assert!(vocabulary.words.iter().all(|it| it.term != Term::Constant("bad".into())));
}
