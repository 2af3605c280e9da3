//! A policy's own account of its queues, as plain text.

use indexmap::IndexSet;
use schedlab_engine::QueueView;

use super::{
    sheet::{Column, Kind, Table},
    words::printable,
};

/// A table with every column that any queue has.
pub fn queue_table(queues: &[QueueView]) -> String {
    let paths = queues.iter().map(|queue| printable(&queue.path).into()).collect();
    let mut columns = vec![Column { heading: ["", "Queue"], kind: Kind::Text, cells: paths }];
    for name in queues.iter().flat_map(|queue| &queue.columns).map(|&(name, _)| name).collect::<IndexSet<_>>() {
        let cell = |queue: &QueueView| {
            let value = queue.columns.iter().find(|(each, _)| *each == name).map_or("-", |(_, value)| value);
            printable(value).into()
        };
        columns.push(Column { heading: ["", name], kind: Kind::Number, cells: queues.iter().map(cell).collect() });
    }
    Table { title: "Queues".into(), columns }.to_string()
}
