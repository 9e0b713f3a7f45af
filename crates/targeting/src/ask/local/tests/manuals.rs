//! Pages of documentation: identifiers, listings and headings.

use super::*;

#[test]
fn an_identifier_is_matched_whole_and_across_a_break_mark() {
    let reference = page(
        "en",
        "<h1>Reader</h1><table><tr><th>Method</th><th>Returns</th><th>Since</th></tr>\
         <tr><td>get<wbr>Pages</td><td>Array</td><td>2.1</td></tr><tr><td>get<wbr>Page</td><td>Sheet</td><td>1.4</td></tr>\
         <tr><td>close</td><td>Promise</td><td>1.0</td></tr></table>",
    );
    check_likeliest(&reference, &[(Text, "Returns of getPage", "Sheet"), (Text, "Returns of getPages", "Array")]);
}

#[test]
fn a_code_is_not_one_that_has_the_same_parts() {
    let nodes = page(
        "en",
        "<h1>Nodes</h1><table><tr><th>Node</th><th>Zone</th><th>Pods</th></tr>\
         <tr><td>pool-a-2</td><td>North</td><td>1</td></tr><tr><td>pool-b-1</td><td>South</td><td>9</td></tr>\
         <tr><td>pool-b-2</td><td>East</td><td>4</td></tr></table>",
    );
    check(&nodes, &[(Text, "Zone of pool-a-1", "null"), (Text, "Zone of pool-b-1", "South")]);
}

#[test]
fn each_line_of_a_listing_stands_alone() {
    let listing = page("en", "<h1>Package</h1><pre>Name: kettle\nLicense: MIT\nMaintainer: Ops</pre>");
    check_likeliest(&listing, &[(Text, "License", "MIT")]);
}

#[test]
fn the_first_heading_is_the_headline_of_a_page_without_a_main_one() {
    let chapter = page("en", "<h2>Memory management</h2><p>Blocks are read one at a time.</p><h3>Small systems</h3>");
    check(&chapter, &[(Text, "What is the heading of the page?", "Memory management")]);
}

#[test]
fn a_label_that_repeats_is_taken_only_under_the_heading_that_is_named() {
    let method =
        |(name, rest)| format!("<h3><code>stream.{name}()</code><div><a href='#{name}'>#</a></div></h3>{rest}");
    let methods = [
        ("getSize", "<div><span>Added in: v0.7.7</span></div><p>Gives the size of the window.</p>"),
        ("hasColors", "<details><summary>History</summary></details><p>Tells whether colours can be shown.</p>"),
        ("moveCursor", "<div><span>Added in: v4.2.0</span></div><p>Moves the cursor.</p>"),
    ];
    let reference = page("en", &format!("<h1>Terminals</h1><section>{}</section>", methods.map(method).concat()));
    check(&reference, &[(Text, "In which version was stream.hasColors added?", "null")]);
    check_likeliest(&reference, &[(Text, "In which version was stream.moveCursor added?", "v4.2.0")]);
}

#[test]
fn a_name_is_not_a_longer_one_that_starts_with_it() {
    let tags = page(
        "en",
        "<h1>Tags</h1><table><tr><th>Tag</th><th>Pulls</th></tr><tr><td>3.8.1-alpine</td><td>410</td></tr>\
         <tr><td>3.8.1</td><td>960</td></tr><tr><td>3.7.0</td><td>75</td></tr></table>",
    );
    check_likeliest(&tags, &[(Number, "Pulls of 3.8.1", "960"), (Number, "Pulls of 3.8.1-alpine", "410")]);
}

#[test]
fn a_range_has_a_minimum_and_a_maximum() {
    for range in ["1 .. 200", "1 to 200", "between 1 and 200"] {
        let option = page("en", &format!("<h1>Options</h1><dl><dt>Batch</dt><dd>{range}</dd></dl>"));
        check_likeliest(&option, &[(Number, "Maximum batch", "200"), (Number, "Minimum batch", "1")]);
    }
}
