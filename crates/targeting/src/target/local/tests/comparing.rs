//! Superlatives over values in their several forms.

use super::{expect, page};
use crate::target::purpose::Purpose;

fn table(header: &str, cells: [&str; 3]) -> tabwire_snapshot::Tree {
    let row = |(name, cell)| {
        format!("<tr><td>{name}</td><td>{cell}</td><td><button data-is={name}>Archive</button></td></tr>")
    };
    let rows: String = ["Ada", "Grace", "Alan"].into_iter().zip(cells).map(row).collect();
    page(&format!("<table><tr><th>Name</th><th>{header}</th><th>Action</th></tr>{rows}</table>"))
}

#[test]
fn dates_are_compared_where_their_order_is_sure() {
    let cases = [
        (["13 May", "2 April", "20 May"], Some("Grace")),
        (["March 2023", "July 2022", "June 2024"], Some("Grace")),
        (["09:42", "yesterday", "12 May"], Some("Alan")),
        (["12m", "3d", "5h"], Some("Grace")),
        (["3 January", "28 December", "9 January"], None),
        (["12 May", "09:42", "14 May"], None),
    ];
    for (cells, oldest) in cases {
        expect(&table("Received", cells), Purpose::Click, &[("Archive for the oldest row", oldest)]);
    }
}

#[test]
fn a_column_is_named_by_a_plain_noun_or_by_the_superlative_and_may_hold_fields() {
    let cases = [("Archive in the row with the most posts", Some("Grace"))];
    expect(&table("Posts", ["12", "340", "7"]), Purpose::Click, &cases);
    let cases = [("Archive in the heaviest row", Some("Alan"))];
    expect(&table("Weight", ["2.4", "1.5", "7.8"]), Purpose::Click, &cases);
    let fields = ["<input value=20></input>", "<input value=400></input>", "<input value=3></input>"];
    expect(&table("Qty", fields), Purpose::Click, &[("Archive in the row with the largest quantity", Some("Grace"))]);
}

#[test]
fn a_mark_that_may_part_thousands_is_not_read_as_a_decimal_point() {
    let cases = [
        (["987", "1.924", "12"], None),
        (["987", "1,924", "12"], Some("Grace")),
        (["1.924", "9.823", "4.100"], Some("Grace")),
        (["2.5", "1.924", "3"], Some("Alan")),
    ];
    for (cells, most) in cases {
        expect(&table("Posts", cells), Purpose::Click, &[("Archive in the row with the most posts", most)]);
    }
}

#[test]
fn prices_on_controls_are_compared_across_a_grid() {
    let row = |(time, prices): (&str, [&str; 2])| {
        let cells = prices.map(|price| format!("<td><button data-is={price}>${price}</button></td>"));
        format!("<tr><td>{time}</td>{}</tr>", cells.concat())
    };
    let rows = [("Morning", ["4.50", "6.50"]), ("Noon", ["3.00", "1.50"]), ("Evening", ["2.00", "2.50"])].map(row);
    let tree = page(&format!("<table><tr><th>Slot</th><th>Monday</th><th>Friday</th></tr>{}</table>", rows.concat()));
    expect(&tree, Purpose::Click, &[("the cheapest slot", Some("1.50")), ("the most expensive slot", Some("6.50"))]);
}

#[test]
fn one_page_of_several_has_the_cheapest_only_if_it_is_sorted() {
    let shop = |prices: [u32; 4]| {
        let row = |(name, price)| {
            format!("<tr><td>{name}</td><td>${price}.00</td><td><button data-is={price}>Buy</button></td></tr>")
        };
        page(&format!(
            "<main><table><tr><th>Item</th><th>Price</th><th>Order</th></tr>{}</table>
            <nav><span>1–4 of 23</span><a href=/2 rel=next>Next</a></nav></main>",
            ["Kettle", "Lamp", "Chair", "Rug"].into_iter().zip(prices).map(row).collect::<String>()
        ))
    };
    let cases = [("Buy for the cheapest item", None), ("Buy for the cheapest item on this page", Some("12"))];
    expect(&shop([30, 12, 45, 19]), Purpose::Click, &cases);
    expect(&shop([12, 19, 30, 45]), Purpose::Click, &[("Buy for the cheapest item", Some("12"))]);
}
