//! Fills a form in a real browser, and prints what each step changed. Arguments go to the browser.

use tabwire_engine::{Call, Click, Config, LoadState, Session};

const PAGE: &str = "data:text/html,<label>Name <input id=who></label>\
                    <button onclick=\"this.after(' Welcome, ' + who.value)\">Sign up</button>";

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut config = Config::default();
    config.launch.args.extend(std::env::args().skip(1));
    let session = Session::new(config);
    let steps = [
        session.open(PAGE, LoadState::Settled, &Call::default()).await?,
        session.fill(&"textbox \"Name\"".into(), "Kim", false, &Call::default()).await?,
        session.click("button \"Sign up\"", &Click::default(), &Call::default()).await?,
    ];
    for step in steps {
        println!("{}", step.changes.unwrap_or_default());
    }
    session.close().await;
    Ok(())
}
