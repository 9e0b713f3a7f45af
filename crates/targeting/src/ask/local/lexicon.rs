//! Word lists of general English, with the commonest labels of other languages. No word is listed for a particular
//! site.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use super::words::{Splitter, Stem};

const STOP: &str = "a an the of in on at to for from by with as and or is are was were be been being am do does did \
    has have had it its this that these those there here what which who whom whose when where how why can could will \
    would should shall may might must i me my we our you your he his she her they their them about into than then if \
    so any anyone anything someone something some many much also still already yet just now please get gets got \
    der die das den dem des und von am im um le la les de du et el los las del y il di per een het van \
    quel quelle quels quelles qui que combien quand est sont un une en dans sur pour au aux d l t ce cette \
    qual cual cuanto cuantos cuantas cuando donde quien es esta se para por con una che quanto quanti della \
    wie viele wann wo wer welche welcher welches ist sind wurde hat ein eine fur hoe hoeveel wat welke voor \
    на в и с у по за ли сколько колко кто";

/// The phrases that ask for a count, and those that ask for a person.
pub(super) const HOW_MANY: &str = "how many|number of|count|quantity|units of|combien de|combien d|nombre de|cuántos|cuántas|número de|\
    wie viele|anzahl|hoeveel|aantal|quanti|quante|quantos|quantas|сколько";
pub(super) const WHO: &str = "who|whom|whose|qui|quién|wer|chi|quem|кто";

/// Words that describe the page or the act of asking, so the page itself need not contain them. They are matched as
/// written, not by stem, because "named" is such a word and "name" is not.
const INCIDENTAL: &str = "page site website webpage screen article story text content section form field input box checkbox \
    radio button link dropdown menu tab toggle option setting table row column cell list listing entry record item \
    infobox sidebar footer header banner panel widget pager pagination filter folder value number count \
    figure shown show shows displayed display visible listed given stated say says said mentioned mention reported \
    according appear appears written selected chosen picked entered typed filled prefilled set current currently \
    main mainly primary exact actual approximate user visitor person people called named titled labelled labeled \
    used use made make belong go come take become became contain include provide one being present \
    default preselected happen happened base units described viewed viewing filed under held located given taken using included contained provided";

/// Two words that are matched as one.
const COMPOUNDS: &[(&str, &str, &str)] = &[
    ("e", "mail", "email"),
    ("log logged sign signed", "in", "login"),
    ("log logged sign signed", "out off", "logout"),
    ("sign signed", "up", "signup"),
    ("user", "name", "username"),
    ("time", "zone", "timezone"),
    ("zip post postal", "code", "postcode"),
    ("first given", "name", "forename"),
    ("last family", "name", "surname"),
    ("non", "stop", "nonstop"),
    ("check", "box", "checkbox"),
    ("check", "in", "checkin"),
    ("check", "out", "checkout"),
    ("sub", "total", "subtotal"),
    ("web", "site", "website"),
    ("drop", "down", "dropdown"),
    ("sold", "out", "soldout"),
    ("job", "title", "occupation"),
];

pub(super) fn is_stop(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| STOP.split_whitespace().collect());
    WORDS.contains(word)
}

pub(super) fn is_incidental(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| INCIDENTAL.split_whitespace().collect());
    WORDS.contains(word) || word.strip_suffix('s').is_some_and(|singular| WORDS.contains(singular))
}

pub(super) fn compound(first: &str, second: &str) -> Option<&'static str> {
    type Starts = HashMap<&'static str, Vec<(&'static str, &'static str)>>;
    static BY_FIRST: LazyLock<Starts> = LazyLock::new(|| {
        let mut starts = Starts::new();
        for (firsts, seconds, whole) in COMPOUNDS {
            firsts.split(' ').for_each(|first| starts.entry(first).or_default().push((seconds, whole)));
        }
        starts
    });
    let ends = BY_FIRST.get(first.to_ascii_lowercase().as_str())?;
    ends.iter().find(|(seconds, _)| seconds.split(' ').any(|it| it.eq_ignore_ascii_case(second))).map(|it| it.1)
}

/// A class of words, matched by stem.
pub(super) struct Class(LazyLock<HashSet<Stem>>);

impl Class {
    pub(super) fn has(&self, stem: Stem) -> bool {
        self.0.contains(&stem)
    }
}

fn stems<T: FromIterator<Stem>>(words: &str) -> T {
    let splitter = Splitter::default();
    words.split_whitespace().map(|word| splitter.stem(word)).collect()
}

macro_rules! classes {
    ($($(#[$doc:meta])* $name:ident = $words:literal;)*) => {
        $($(#[$doc])* pub(super) static $name: Class = Class(LazyLock::new(|| stems($words)));)*
    };
}

classes! {
    NEGATION = "no not none never cannot without nobody nothing neither unavailable disabled inactive false soldout \
        prevented unassigned unsupported unverified unable empty denied refused rejected failed closed nein nicht kein keine non aucun aucune pas ninguno";
    AFFIRMATION = "yes true enabled active activated applied selected included available ja oui sí";
    /// Words that describe any sum of money, whatever its label says.
    MONEY = "price cost amount fare fee charge pay paid sum worth money";
    SHARE = "percent percentage share rate proportion progress completion";
    /// Words that describe a struck-out price.
    FORMER = "original old former previous regular before undiscounted";
    WHOLE = "total overall altogether quota capacity limit maximum allowance budget budgeted";
    /// The labels of a row that sums up those above it.
    SUMMARY = "total subtotal average sum gesamt summe";
    DAY = "date day time datetime timestamp";
    LENGTH_OF_TIME = "duration long length time last";
    MINIMUM = "minimum min least fewest smallest lowest low lower bottom shortest slowest";
    MAXIMUM = "maximum max most largest highest top upper limit allowed longest biggest fastest cap";
    DEFAULT = "default";
    CHARACTERS = "length characters long";
    TEMPERATURE = "temperature degrees c f celsius fahrenheit";
    MEDIA = "video audio song track playlist podcast episode play listen views clip reproducir";
    HANDLE = "handle username";
    PERSON = "owner manager leader director editor president minister governor instructor teacher driver assignee \
        judge gov sen rep quarterback sender recipient customer founder chief artist host speaker doctor agent ceo secretary senator \
        mayor professor coach chairman spokesman";
    PLACE = "city town country location venue region destination";
    AGE = "ago age old since";
    /// Words that describe the name after "by".
    AUTHOR = "author writer wrote written byline submitted submitter posted poster journalist reporter";
    BY = "by via von par por door";
    NAME = "name";
    TITLE = "title headline heading subject";
    EMAIL = "email address";
    PHONE = "phone telephone";
    WEB_ADDRESS = "url domain website site address host";
    CODE = "code id identifier reference number hex";
    VERSION = "version";
    PUBLISHED = "published publication posted dated written released appeared created";
    /// What a record has a date for. No two mean the same unless they are listed as synonyms.
    EVENT = "created opened updated modified edited changed closed login shipped delivered cancelled merged paid \
        pushed pulled deleted approved";
    JOINED = "joined since";
    UPDATED = "updated modified edited revised aktualisiert jour actualizado aggiornato";
    /// Words that can refer to a whole page.
    WORK = "editorial essay post blog news piece document report issue thread topic recipe event video product question first originally last";
    LANGUAGE = "language";
    LOG_IN = "login signin authenticated einloggen anmelden connexion connecter accedi entrar inloggen iniciar";
    LOG_OUT = "logout signout ausloggen abmelden déconnexion déconnecter esci sair uitloggen";
    ACCOUNT = "name username account customer anybody somebody session";
    TOPIC = "topic subject theme kind type sort category genre";
    /// Words in the prompt that a dropdown shows before anything is chosen.
    PROMPT = "select choose pick please wählen auswählen choisir choisissez sélectionner sélectionnez seleccione selecciona";
    /// CSS class names that mark the chosen one of several items.
    CHOSEN = "active selected current checked";
    /// Words that describe the first number of "12 of 25".
    PART = "used shown showing displayed current visible";
    /// Nouns for the things that a bare counter beside a label usually counts.
    COUNTED = "item message email product result entry post article record file notification unread new open";
    SEARCH = "search query keyword suche suchen rechercher buscar";
    /// Words that can describe an unlabelled date in a row or card.
    DATED = "published posted updated modified modification created creation sent issued placed written added uploaded";
    SPEED = "speed fast";
    /// Words with which a sentence leaves open what it says.
    HEDGE = "if whether might could unclear unknown trying hope perhaps possibly plan expect unless would";
    TIME = "time";
    SIZE = "size big large";
    DISTANCE = "distance length long far height width";
    WEIGHT = "weight weigh heavy";
    CURRENCY = "currency";
    /// Words that describe the 4 of "4 out of 5".
    RATING = "rating average score stars";
    /// Words that describe the text of an alert.
    ALERT = "alert error message warning notice";
    /// What a whole page may be about, so that its labels do not repeat the word.
    SUBJECT = "product job recipe event book movie film video order post ticket issue repo repository project package invoice course";
    YEAR = "year";
    HASHTAG = "hashtag tag channel";
    IP = "ip address";
    ALERT_CLASS = "alert error warning toast snackbar danger";
    PAGES = "pages";
    STEP = "first last next";
    /// The first word of a control that acts on the value beside it.
    ACTION = "edit change add remove delete view show hide copy download update manage see cancel print share reply enter upload";
    STATUS = "status state stage outcome";
    /// What a badge says that a record is.
    STANDING = "open closed merged draft pending paid unpaid overdue partially fulfilled unfulfilled shipped delivered \
        transit processing confirmed cancelled canceled refunded active inactive suspended running queued passed failed \
        resolved unresolved solved approved rejected completed ready online offline published archived expired";
    SORT = "sort sorted order column";
    START = "start begin first since opening minimum lowest bottom joined";
    END = "end finish last until closing closes deadline due expires maximum highest top leave";
    SAYING = "said told added explained noted wrote according";
    /// Words with which a sentence says that something did not happen, without a "not".
    REFUSAL = "declined refused lack blocked yet rejected denied prevented anonymous unknown unclear former";
    OPTIONAL = "optional optionnel optionnelle facultatif opcional optioneel facoltativo";
    NONE = "no none nobody kein keine aucun aucune";
    BYLINE = "author byline";
    /// Words that come before a "by" that does not name the author.
    NOT_AUTHOR = "edited sponsored supported powered presented photo photograph image illustration reviewed sort filter";
    GREETING = "welcome back hello hi hey hallo willkommen bonjour hola ciao";
    PROFILE = "user profile account avatar";
    FREE = "free gratis kostenlos gratuit gratuite";
    /// Words after which "last" or "first" does not name a position in a list.
    NOT_COUNTED = "updated modified edited changed seen active published login week month year day night class";
}

/// Words that can stand for each other in a label.
const SYNONYMS: &str = "
    price cost fare preis prix precio prezzo prijs
    amount sum betrag montant importe
    total gesamt summe gesamtbetrag totale totaal
    tax vat mwst tva iva
    shipping delivery postage versand livraison envío
    discount off save saving rabatt remise descuento
    quantity qty menge anzahl quantité cantidad
    cart basket bag trolley warenkorb panier carrito carrello
    item product article artikel produit producto
    coupon voucher promo
    limit quota maximum
    unit each apiece
    earnings revenue income turnover
    salary wage pay
    annual yearly year annually
    monthly month
    weekly week
    daily day
    company organization organisation employer firm business firma société empresa
    occupation job role position profession
    phone telephone tel mobile telefon téléphone teléfono
    call dial dialling phone
    email mail courriel correo
    postcode zip postal plz
    city town stadt ort ville ciudad città
    country nation land pays país paese
    state province region
    status state
    address adresse dirección indirizzo
    forename firstname vorname prénom
    surname lastname nachname apellido
    username handle nickname benutzername
    birth born birthday dob
    death died
    author writer wrote written autor auteur autore
    submitted posted
    founded established formed founding
    founder founded
    created creation opened added
    published publication posted veröffentlicht publié publicado
    updated modified modification edited changed aktualisiert actualizado
    released release launched
    expires expiry expiration exp
    due deadline
    start begin from
    end finish until
    depart departure leave origin from
    arrive arrival destination land
    comment reply response kommentar kommentare commentaire comentario
    review rating bewertung bewertungen avis
    rating score stars rated
    points score votes upvotes
    views viewed visits
    message mail email
    notification alert
    junk spam
    trash bin deleted
    result match hit found treffer résultat
    member user
    employee staff worker
    customer client buyer
    passenger traveller traveler
    assignee assigned
    label tag
    category section rubrik catégorie
    language sprache langue idioma lingua
    population inhabitants residents einwohner habitants
    size größe taille
    height tall high
    length long
    weight weigh gewicht poids
    colour color farbe couleur
    minimum min least
    maximum max most
    average avg mean
    remaining left
    number no
    version ver
    duration runtime dauer durée
    serves servings yield portions
    prep preparation
    location venue place located
    headquarters headquartered hq based
    licence license licensed
    sort order
    newest latest
    complete completed done finished
    buy purchase
    photo picture image
    killed died dead
    come came
    stock soldout
    sender from sent
    instalment installment
    preferred preference
    remember keep stay
    terms conditions
    find found discover
    upload published posted
    call phone helpline
    ram memory
    fee charge cost
    login signin
    head chief leader lead
    promoted sponsored ad advert advertisement
    position pos rank place
    department team
    spokesman spokeswoman spokesperson
    job work
    agree accept consent
    subscribe subscription newsletter
    register registration signup
";

/// Each line lists groups of words, separated by `|`, that contradict each other.
const OPPOSITES: &str = "
    worse worsen deteriorate | better improve
    increase rise rose grow grew higher up | decrease fall fell drop decline lower down
    open opened | closed | merged
    approved accepted passed adopted | denied rejected declined refused | pending
    succeeded success successful passing | failed failure failing
    public pública publique öffentlich | private privada privé privat
    left | right
    opening opens start begin | closing closes end finish
    next upcoming | previous last
    created creation | modified updated
    depart departure origin | arrive arrival destination eta
    old | new
    online | offline
    paid | unpaid overdue
    complete completed finished | incomplete pending
    valid | invalid expired
    win won | lose lost
    support supports | oppose opposes
    allowed permitted | forbidden prohibited banned
    required mandatory | optional
";

pub(super) fn synonyms(stem: Stem) -> impl Iterator<Item = Stem> {
    static GROUPS: LazyLock<Vec<Vec<Stem>>> = LazyLock::new(|| SYNONYMS.lines().map(stems).collect());
    GROUPS.iter().filter(move |group| group.contains(&stem)).flatten().copied()
}

/// The words on the same side as this one, and those on the other sides.
pub(super) fn sides(stem: Stem) -> (Vec<Stem>, Vec<Stem>) {
    static GROUPS: LazyLock<Vec<Vec<Vec<Stem>>>> =
        LazyLock::new(|| OPPOSITES.lines().map(|line| line.split('|').map(stems).collect()).collect());
    let (mut same, mut other) = (Vec::new(), Vec::new());
    for side in GROUPS.iter().filter(|sides| sides.iter().any(|side| side.contains(&stem))).flatten() {
        if side.contains(&stem) { &mut same } else { &mut other }.extend(side);
    }
    (same, other)
}
