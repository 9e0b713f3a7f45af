use std::path::Path;

use tabwire_testkit::{Response, Site, refused_url};

use super::*;

const FILE: HubFile<'static> = HubFile {
    repository: "maker/model",
    commit: "c0ffee",
    path: "weights",
    bytes: 3,
    sha256: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
};
const ROUTE: &str = "/maker/model/resolve/c0ffee/weights";

fn hub(endpoint: String, cache: &Path) -> Hub {
    Hub { cache: Some(cache.into()), endpoint, offline: false }
}

#[tokio::test]
async fn a_download_lands_in_the_hub_layout_and_replaces_a_killed_one() {
    let (site, cache) = (Site::start(), tempfile::tempdir().unwrap());
    site.route(ROUTE, |_| Response::redirect("/store"));
    site.file("/store", "application/octet-stream", "abc");
    let (hub, model) = (hub(site.url("/"), cache.path()), cache.path().join("models--maker--model"));
    fs::create_dir_all(model.join("blobs")).unwrap();
    fs::write(model.join("blobs/tabwire.incomplete"), "left by a kill").unwrap();

    let running = fs::File::create(model.join("blobs/tabwire.lock")).unwrap();
    running.lock().unwrap();
    assert!(matches!(hub.download(&FILE, |_| ()).await, Err(HubError::Busy)));
    running.unlock().unwrap();

    let mut received = 0;
    hub.download(&FILE, |bytes| received = bytes).await.unwrap();
    let place = hub.find(&FILE).unwrap();
    assert_eq!(place, model.join("snapshots/c0ffee/weights"));
    assert_eq!((fs::read_to_string(place).unwrap().as_str(), received), ("abc", 3));
    assert!(!model.join("blobs/tabwire.incomplete").exists());
}

#[tokio::test]
async fn a_bad_download_leaves_no_part_of_the_file() {
    type Reply = fn() -> Response;
    let replies: [(Reply, &str); 4] = [
        (|| Response::new(404), "HTTP 404"),
        (|| Response::new(200).body("abd"), "not the expected file"),
        (|| Response::new(200).body("abcd"), "not the expected file"),
        (|| Response::new(200).cut_short("ab", 1), "broke"),
    ];
    for (reply, reason) in replies {
        let (site, cache) = (Site::start(), tempfile::tempdir().unwrap());
        site.route(ROUTE, move |_| reply());
        let error = hub(site.url(""), cache.path()).download(&FILE, |_| ()).await.unwrap_err();
        assert!(error.to_string().contains(reason), "{error}");
        let model = cache.path().join("models--maker--model");
        assert!(!model.join("snapshots").exists() && !model.join("blobs/tabwire.incomplete").exists());
    }
}

#[tokio::test]
async fn offline_asks_nobody() {
    let (site, cache) = (Site::start(), tempfile::tempdir().unwrap());
    let offline = Hub { offline: true, ..hub(site.url(""), cache.path()) };
    assert!(matches!(offline.download(&FILE, |_| ()).await, Err(HubError::Offline)));
    assert_eq!(site.requests().len(), 0);
    assert!(matches!(hub(refused_url(), cache.path()).download(&FILE, |_| ()).await, Err(HubError::Network(_))));
}

#[test]
fn the_cache_is_where_the_variables_say() {
    let all = [("HF_HUB_CACHE", "/a"), ("HF_HOME", "/b"), ("XDG_CACHE_HOME", "/c"), ("HOME", "/d")];
    let places = ["/a", "/b/hub", "/c/huggingface/hub", "/d/.cache/huggingface/hub"];
    for (skipped, place) in places.into_iter().enumerate() {
        let hub = Hub::from_variables(|name| all[skipped..].iter().find(|it| it.0 == name).map(|it| it.1.into()));
        assert_eq!(hub.cache, Some(place.into()));
    }
    assert!(Hub::from_variables(|name| (name == "HF_HUB_OFFLINE").then(|| "TRUE".into())).offline);
}

#[test]
fn the_model_gives_the_likelihoods_that_the_transformers_library_does() {
    let folder = FlanT5::new().folder().expect("`cargo xtask setup` fetches the model");
    let (weights, tokenizer) = (fs::File::open(folder.join(WEIGHTS.path)), fs::read(folder.join(TOKENIZER.path)));
    let reader = Reader::with_adapter(weights.unwrap(), &tokenizer.unwrap(), None).unwrap();
    // It is long enough for the farthest class of distances between tokens.
    let filler = "The harbour is closed on Mondays. ".repeat(20);
    let passage = format!("Ferry: Café Ø | Fare: €12.50. {filler}Marta Quill founded the line in 1987.");
    let replies = ["Marta Quill", "1987", "unanswerable"].map(String::from);
    let found = reader.likelihoods(&passage, "Who started the company?", &replies).unwrap();
    let expected = [-0.009, -16.244, -11.99];
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.01),
        "{found:?}"
    );

    assert_eq!(reader.likelihoods("", "", &[String::new()]).unwrap().len(), 1);
    assert!(reader.likelihoods(&"</s> \0 字".repeat(9_000), "<pad>", &replies).is_ok());
}

#[test]
fn other_weights_are_refused() {
    let header = [&2_u64.to_le_bytes()[..], b"{}"].concat();
    let tokenizer = fs::read(FlanT5::new().folder().unwrap().join(TOKENIZER.path)).unwrap();
    assert!(matches!(Reader::new(std::io::Cursor::new(&header), &tokenizer), Err(ReaderError::Weights)));
    assert!(matches!(Reader::new(std::io::Cursor::new(&header), b"{}"), Err(ReaderError::Tokenizer)));
}
