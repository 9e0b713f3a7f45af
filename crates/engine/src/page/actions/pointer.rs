//! `click` and `hover`.

use crate::{
    input::{HeldKeys, Input, Point},
    page::{
        interact::{Gesture, Need, Then},
        run::Page,
    },
    types::{Click, Outcome, Result, Spot},
};

pub(crate) async fn click(page: Page<'_>, spot: &Spot, click: &Click) -> Result<Outcome> {
    let page = &page;
    let held = HeldKeys::parse(click.modifiers.iter().map(String::as_str), page.tab.platform())?;
    let gesture = Gesture { button: click.button, count: click.click_count.unwrap_or(1).max(1), held };
    let repeat = click.repeat.unwrap_or(1);
    page.act(async {
        page.waiter.expect_reaction(true);
        page.waiter.expect_submit();
        for done in 0..repeat {
            page.input.set_more_follows(done + 1 < repeat);
            let clicked = async {
                page.waiter.settle().await?;
                match spot {
                    Spot::Element(locator) => page.input.click(locator, &gesture, Then::Settle).await.map(drop),
                    Spot::Point(x, y) => page.input.send(&gesture.at(page.input.aim_at_point(*x, *y).await?)).await,
                }
            };
            clicked.await.inspect_err(|_| {
                if done > 0 {
                    page.tab.note(format!("{done} of {repeat} clicks were made"));
                }
            })?;
        }
        Ok(())
    })
    .await
}

pub(crate) async fn hover(page: Page<'_>, spot: &Spot) -> Result<Outcome> {
    let page = &page;
    page.act(async {
        page.waiter.expect_reaction(true);
        let point = match spot {
            Spot::Point(x, y) => page.input.aim_at_point(*x, *y).await?,
            Spot::Element(locator) => {
                let target = page.input.reach(locator, Need::Hover, &mut page.finder.retry()).await?;
                page.finder.mention(locator, &target.element);
                page.waiter.arm(Some(&target.element)).await?;
                target.point
            }
        };
        // Firefox fires no event for a move to where the pointer already is.
        let beside = Point { x: (point.x - 1.0).abs(), ..point };
        page.input.send(&[Input::move_to(beside), Input::move_to(point)]).await
    })
    .await
}
