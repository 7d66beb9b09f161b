//! A file is read only in a form that explains all of it, and keeps its direction unless told.

use pfd_graph::{Error, Format, Network, Reading};

const UNDIRECTED: Reading = Reading { format: None, directed: Some(false) };

const PETERSEN: &str =
    "0 1 4 5\n1 0 2 6\n2 1 3 7\n3 2 4 8\n4 0 3 9\n5 0 7 8\n6 1 8 9\n7 2 5 9\n8 3 5 6\n9 4 6 7";

/// The edges by name, in the order of the agents.
#[track_caller]
fn edges(text: &str, reading: impl Into<Reading>) -> String {
    let network = Network::parse(text, reading).unwrap_or_else(|error| panic!("{text:?}: {error}"));
    let edge = |(a, b)| format!("{}-{}", network.name(a), network.name(b));
    network.endpoints().map(edge).collect::<Vec<_>>().join(" ")
}

/// The arcs of a text that is stated to be directed.
fn arcs(text: &str) -> String {
    let network = Network::parse(text, Reading { format: None, directed: Some(true) }).unwrap();
    let arc = |(from, to)| format!("{}>{}", network.name(from), network.name(to));
    Vec::from_iter(network.arcs().map(arc)).join(" ")
}

#[test]
fn each_format_is_known_by_its_text() {
    let (from_zero, from_one, named) = ("0-1 0-3 1-2 2-3", "1-2 1-4 2-3 3-4", "a-b a-d b-c c-d");
    let vertices = "*Vertices 4\n1 \"a\" 0.1 0.2\n2 b\n3 \"c\"\n4 d\n";
    for (text, expected) in [
        ("0 1 0 1\n1 0 1 0\n0 1 0 1\n1 0 1 0", from_zero),
        ("0,1,2,3\n0,7,0,2\n7,0,3,0\n0,3,0,4\n2,0,4,0", from_zero),
        (",d,c,b,a\na,1,0,1,0\nb,0,1,0,1\nc,1,0,1,0\nd,0,1,0,1", named),
        ("id,1,2,3,4\n1,0,1,0,1\n2,1,0,1,0\n3,0,1,0,1\n4,1,0,1,0", from_one),
        ("0 1 3\n1 2\n2 3\n3", from_zero),
        ("a: b, d\nb: a, c\nc: b, d\nd: a, c", named),
        ("0 1 5\n1 2 1\n2 3 1\n3 0 2", from_zero),
        ("0 1 0.5 red\n1 2 1 red\n2 3 1 blue\n3 0 2 red", from_zero),
        ("% sym positive\n% 4 4 4\n1 2 1 900\n2 3 1 901\n3 4 2 902\n4 1 1 903", from_one),
        (&format!("{vertices}*Arcs\n*Edges\n1 2 1.0\n2 3\n3 4\n4 1"), named),
        (&format!("*Network ring\n{vertices}*Edgeslist\n1 2 4\n3 2 4"), named),
        ("*vertices 4\n*matrix\n0 1 0 1\n1 0 1 0\n0 1 0 1\n1 0 1 0", from_one),
        ("%%MatrixMarket matrix coordinate pattern symmetric\n4 4 4\n2 1\n3 2\n4 3\n4 1", from_one),
        (
            "%%MatrixMarket matrix coordinate real symmetric\n%\n4 4 5\n2 1 1\n3 2 1\n4 3 1\n4 1 .5\n3 1 0",
            from_one,
        ),
        (
            "%%MatrixMarket matrix array integer symmetric\n4 4\n0\n1\n0\n1\n0\n1\n0\n0\n1\n0",
            from_one,
        ),
    ] {
        for line_end in ["\n", "\r\n", "\r"] {
            assert_eq!(
                edges(&text.replace('\n', line_end), Reading::default()),
                expected,
                "{text}"
            );
        }
    }
    assert_eq!(Network::parse(PETERSEN, Reading::default()).unwrap().degrees(), [3; 10]);
}

#[test]
fn the_sides_of_a_bipartite_list_are_different_nodes() {
    let list = "1 1\n1 2\n2 2\n2 3\n3 3\n3 4";
    let path =
        "left 1-right 1 left 1-right 2 left 2-right 2 left 2-right 3 left 3-right 3 left 3-right 4";
    assert_eq!(edges(&format!("% bip unweighted\n% 6 3 4\n{list}"), Reading::default()), path);
    assert_eq!(edges(list, Format::Bipartite), path);
    assert_eq!(edges("ann tea\nbob tea", Format::Bipartite), "ann-tea tea-bob");
}

#[test]
fn what_two_forms_explain_or_none_is_refused() {
    let market = "%%MatrixMarket matrix coordinate pattern symmetric";
    for (text, words) in [
        ("5 6\n1 2\n2 3\n3 4\n4 5\n5 1\n1 3", "line 1: `5 6` may be an edge, or count"),
        ("4 4 3\n1 2 1\n2 3 1\n3 4 1", "may be"),
        ("5 4\n1 2 0.5\n2 3 0.5\n3 4 0.5\n4 5 0.5", "may be an edge, or count"),
        ("0 2 5\n1 0 3\n4 1 0", "a matrix or a list"),
        ("0 2\n3 0", "a matrix or a list"),
        ("0 1 2 3\n1 0 2 3\n2 0 1 3\n3 0 1 2", "a matrix or a list"),
        ("1 0 0\n1 1 0\n0 1 1\n0 0 1\n1 0 1", "a matrix or a list"),
        ("0 1 3\n1 0 2\n2 1 4\n3 0 4\n4 2 3", "an adjacency list or edges with weights"),
        ("0 1 2\n1 3\n2 4", "line 2: cannot tell"),
        ("0 1\n1 2 3\n2 4", "line 2: cannot tell"),
        ("0 1 2 3\n1 4 5 6", "line 1: cannot tell"),
        ("a,b,c\nb,d,e", "line 1: cannot tell"),
        ("source,target\na,b,c", "line 2: cannot tell"),
        ("0 1\n1 {}\n1 0", "line 2: an edge needs"),
        ("NaN,1.5,0,1\n1.5,0,1,0\n0,1,0,2.5\n1,0,2.5,0", "line 1: cannot tell"),
        (",1,0,1\n1,0,1,0\n0,1,0,1\n1,0,1,0", "a row `1`"),
        (",a,b,c\na,0,1,0\nb,1,0,n/a\nc,0,1,0", "line 3: `n/a` is neither"),
        ("0->1 1\n1->2 1", "line 1: cannot tell"),
        ("0,1.5,0\n1.5,0,1\n0,1,0\n1,0,2.5", "line 1: cannot tell"),
        ("[[0, 1]]", "JSON"),
        ("% sym unweighted\n% 1 3 3\n1 2", "counts 3 nodes, but the file has 2"),
        (&format!("{market}\n3 3 2\n2 1"), "line 2: this counts 2 entries, but the file has 1"),
        (&format!("{market}\n3 4 1\n2 1"), "one row and one column"),
        (&format!("{market}\n3 3 1\n0 1"), "line 3: an edge ends at `0`"),
        ("*Vertices 2\n*Edges\n1 3", "line 3: an edge ends at `3`"),
        ("*Vertices 2\n*Matrix\n0 1", "one row and one column"),
        ("*Vertices 2\n*Partition\n1", "line 2: expected *Vertices"),
        ("*Vertices 4000000\n*Edges\n1 2", "line 1: expected a number of nodes"),
    ] {
        let message = Network::parse(text, Reading::default()).unwrap_err().to_string();
        assert!(message.contains(words), "{text}: {message}");
    }
}

#[test]
fn a_stated_format_settles_it() {
    let text = "0 1 2\n1 2 0\n2 0 1";
    assert_eq!(edges(text, Format::EdgeList), "0-1 0-2 1-2");
    assert_eq!(edges("0 1 2\n1 3\n2 4", Format::AdjacencyList), "0-1 0-2 1-3 2-4");
    assert_eq!(edges("0 2 0\n1 0 3\n0 1 0", Format::AdjacencyMatrix), "0-1 1-2");
    assert_eq!(edges("a,b,c\nb,d,e", Format::EdgeList), "a-b b-d");
}

#[test]
fn one_way_edges_are_refused_until_direction_is_waived() {
    let gml = "graph [ directed 1 node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 ] BACK ]";
    let nodes = r#"<node id="1"/><node id="2"/>"#;
    let graphml = |default: &str, own: &str| {
        format!(
            r#"<graphml><graph edgedefault="{default}">{nodes}<edge source="1" target="2" {own}/>BACK</graph></graphml>"#
        )
    };
    for (text, back) in [
        ("1 -> 2\nBACK", "2 -> 1"),
        ("2 <- 1\nBACK", "2 -- 1"),
        ("% asym unweighted\n1 2\nBACK", "2 1"),
        ("# Directed graph: roads.txt\n1\t2\nBACK", "2\t1"),
        ("Source,Target,Type\n1,2,Directed\nBACK", "2,1,Directed"),
        ("#\n# GMT Thu\n2 BACK\n1 2", "1"),
        (",1,2\n1,0,1\n2,0BACK,0", ".5"),
        ("*Vertices 2\n*Arcs\n1 2\nBACK", "2 1"),
        ("%%MatrixMarket matrix array real general\n2 2\n0\n0BACK\n1\n0", ".5"),
        (gml, "edge [ source 2 target 1 ]"),
        (&graphml("directed", ""), r#"<edge source="2" target="1"/>"#),
        (&graphml("undirected", r#"directed="true""#), r#"<edge source="2" target="1"/>"#),
    ] {
        let one_way = text.replace("BACK", "");
        let read = Network::parse(&one_way, Reading::default());
        assert_eq!(read, Err(Error::OneWay(["1".into(), "2".into()])), "{text}");
        assert_eq!(arcs(&one_way), "1>2", "{text}");
        assert_eq!(arcs(&text.replace("BACK", back)), "1>2 2>1", "{text}");
        assert_eq!(edges(&one_way, UNDIRECTED), "1-2");
        assert_eq!(edges(&text.replace("BACK", back), Reading::default()), "1-2");
    }
    assert_eq!(arcs("a b\nb c"), "a>b b>c");
    assert_eq!(arcs("a b\nb <-> c"), "a>b b>c c>b");
    assert_eq!(arcs("receiver,sender\n1,2\n2,3"), "2>1 3>2");
    assert_eq!(arcs("Source,Target,Type\n1,2,Undirected\n2,3,Directed"), "1>2 2>1 2>3");
    assert_eq!(arcs("a <- b c\nb -> c\nc"), "b>a c>a b>c");
    assert!(matches!(Network::parse("a b c\nb a\nc", Reading::default()), Err(Error::OneWay(_))));
}

#[test]
fn a_header_of_unknown_words_explains_no_column_of_nodes() {
    let (ring, rows) = ("1-2 1-4 2-3 3-4", "\n0,1,2\n1,2,3\n2,3,4\n3,4,1");
    assert_eq!(edges(&format!("edge_id,start,end{rows}"), Reading::default()), ring);
    assert_eq!(edges("a,b,Weight\n1,2,7\n2,3,7\n3,4,7\n4,1,7", Reading::default()), ring);
    for text in [&format!("id,a,b{rows}"), "user,item\n1,1\n1,2\n2,2\n3,1"] {
        assert!(Network::parse(text, Reading::default()).is_err(), "{text}");
    }
}
