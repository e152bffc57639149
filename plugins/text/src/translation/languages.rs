//! The names and the plural rules of common languages.

use glyphstage_core::LanguageTag;

const ONE_FORM: &str = "nplurals=1; plural=0;";
const ONE_OR_MANY: &str = "nplurals=2; plural=(n != 1);";
const ZERO_IS_ONE: &str = "nplurals=2; plural=(n > 1);";
const EAST_SLAVIC: &str = "nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2);";
const POLISH: &str =
    "nplurals=3; plural=(n==1 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2);";
const CZECH: &str = "nplurals=3; plural=(n==1 ? 0 : n>=2 && n<=4 ? 1 : 2);";
const ROMANIAN: &str = "nplurals=3; plural=(n==1 ? 0 : n==0 || (n%100>0 && n%100<20) ? 1 : 2);";
const ARABIC: &str = "nplurals=6; plural=(n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : 5);";

const LANGUAGES: [(&str, &str, &str); 28] = [
    ("ar", "العربية", ARABIC),
    ("ca", "Català", ONE_OR_MANY),
    ("cs", "Čeština", CZECH),
    ("da", "Dansk", ONE_OR_MANY),
    ("de", "Deutsch", ONE_OR_MANY),
    ("el", "Ελληνικά", ONE_OR_MANY),
    ("en", "English", ONE_OR_MANY),
    ("es", "Español", ONE_OR_MANY),
    ("fi", "Suomi", ONE_OR_MANY),
    ("fr", "Français", ZERO_IS_ONE),
    ("hr", "Hrvatski", EAST_SLAVIC),
    ("hu", "Magyar", ONE_OR_MANY),
    ("id", "Indonesia", ONE_FORM),
    ("it", "Italiano", ONE_OR_MANY),
    ("ja", "日本語", ONE_FORM),
    ("ko", "한국어", ONE_FORM),
    ("nb", "Norsk", ONE_OR_MANY),
    ("nl", "Nederlands", ONE_OR_MANY),
    ("pl", "Polski", POLISH),
    ("pt", "Português", ONE_OR_MANY),
    ("ro", "Română", ROMANIAN),
    ("ru", "Русский", EAST_SLAVIC),
    ("sk", "Slovenčina", CZECH),
    ("sv", "Svenska", ONE_OR_MANY),
    ("tr", "Türkçe", ONE_OR_MANY),
    ("uk", "Українська", EAST_SLAVIC),
    ("vi", "Tiếng Việt", ONE_FORM),
    ("zh", "中文", ONE_FORM),
];

fn find(tag: LanguageTag) -> Option<(&'static str, &'static str, &'static str)> {
    LANGUAGES
        .into_iter()
        .find(|(own, ..)| *own == tag.primary())
}

pub(super) fn name(tag: LanguageTag) -> Option<&'static str> {
    find(tag).map(|(_, name, _)| name)
}

/// The `Plural-Forms` of a new PO file.
pub(super) fn plural_forms(tag: LanguageTag) -> &'static str {
    match tag.as_str() {
        "pt-BR" => ZERO_IS_ONE,
        _ => find(tag).map_or(ONE_OR_MANY, |(.., forms)| forms),
    }
}
