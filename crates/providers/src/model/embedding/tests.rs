use std::{cell::RefCell, path::Path};

use tabwire_targeting::similarity;
use tabwire_testkit::{Response, Site, refused_url};

use super::{hub::HubError, *};

const FILE: HubFile<'static> = HubFile {
    repository: "maker/model",
    commit: "c0ffee",
    path: "onnx/model.onnx",
    bytes: 3,
    sha256: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
};

const ROUTE: &str = "/maker/model/resolve/c0ffee/onnx/model.onnx";

fn hub(endpoint: String, cache: &Path) -> Hub {
    Hub { cache: Some(cache.into()), endpoint, offline: false }
}

#[test]
fn a_file_is_downloaded_once_into_the_hub_layout() {
    let (site, cache) = (Site::start(), tempfile::tempdir().unwrap());
    site.route(ROUTE, |_| Response::redirect("/store"));
    site.file("/store", "application/octet-stream", "abc");
    let hub = hub(site.url("/"), cache.path());
    let reports = RefCell::new(Vec::new());
    let place = hub.fetch(&FILE, &|it| reports.borrow_mut().push((it.received, it.total, it.ended))).unwrap();
    assert_eq!(place, cache.path().join("models--maker--model/snapshots/c0ffee/onnx/model.onnx"));
    assert_eq!(std::fs::read(&place).unwrap(), b"abc");
    assert_eq!(reports.borrow().last(), Some(&(3, 3, true)));

    assert_eq!(Hub { offline: true, ..hub }.fetch(&FILE, &|_| ()).unwrap(), place);
    assert_eq!(site.requests().len(), 2);
}

#[test]
fn a_bad_download_leaves_nothing_behind() {
    type Answer = fn() -> Response;
    let replies: [(Answer, &str); 4] = [
        (|| Response::new(404), "HTTP 404"),
        (|| Response::new(200).body("abd"), "not the expected file"),
        (|| Response::new(200).body("abcd"), "not the expected file"),
        (|| Response::new(200).cut_short("ab", 1), "broke"),
    ];
    for (reply, reason) in replies {
        let (site, cache) = (Site::start(), tempfile::tempdir().unwrap());
        site.route(ROUTE, move |_| reply());
        let error = hub(site.url(""), cache.path()).fetch(&FILE, &|_| ()).unwrap_err();
        assert!(error.to_string().contains(reason), "{error}");
        let model = cache.path().join("models--maker--model");
        assert!(!model.join("snapshots").exists());
        assert_eq!(model.join("blobs").read_dir().into_iter().flatten().count(), 0);
    }
}

#[test]
fn offline_asks_nobody_and_a_failure_is_remembered() {
    let (site, cache) = (Site::start(), tempfile::tempdir().unwrap());
    let offline = Hub { offline: true, ..hub(site.url(""), cache.path()) };
    assert!(matches!(offline.fetch(&FILE, &|_| ()), Err(HubError::Offline)));
    assert!(matches!(hub(refused_url(), cache.path()).fetch(&FILE, &|_| ()), Err(HubError::Http(_))));

    let model = MiniLm::new(ModelSource::Hub(hub(site.url(""), cache.path())));
    assert_eq!(site.requests().len(), 0);
    for _ in 0..2 {
        assert!(matches!(model.embed(&["a"]), Err(EmbedError::Unavailable(why)) if why.contains("404")));
    }
    assert_eq!(site.requests().len(), 1);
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
fn a_folder_without_a_model_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let error = MiniLm::from_folder(folder.path()).embed(&["a"]).unwrap_err();
    assert!(matches!(error, EmbedError::Unavailable(why) if why.contains("tokenizer.json")));
}

#[test]
fn the_real_model_puts_like_meanings_close_whatever_the_batch() {
    let cached = Hub { offline: true, ..Hub::from_variables(|name| std::env::var_os(name)) };
    let model = MiniLm::new(ModelSource::Hub(cached));
    let long = "word ".repeat(5000);
    let texts = [
        "buy a car",
        "purchase an automobile",
        "bake some fresh bread",
        "",
        "Café",
        "cafe",
        &long,
        "İ ǅ 字\0",
        "xqzjk",
    ];
    let vectors = model.embed(&texts).expect("`cargo xtask setup` fetches the model");
    assert!(vectors.iter().all(|it| it.len() == 384 && (similarity(it, it) - 1.0).abs() < 1e-4));
    assert!(similarity(&vectors[0], &vectors[1]) > 0.7 && similarity(&vectors[0], &vectors[2]) < 0.3);
    assert!(similarity(&vectors[4], &vectors[5]) > 0.9999);
    assert!(similarity(&vectors[0], &model.embed(&texts[..1]).unwrap()[0]) > 0.9999);
}
