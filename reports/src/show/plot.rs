//! The kinds of chart, drawn as SVG. No name from the input gets into one: the page writes the legends.

use plotters::{
    coord::Shift,
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

use super::words::{duration, number};

pub type Drawn<T> = Result<T, DrawingAreaErrorKind<std::io::Error>>;

const WIDTH: u32 = 560;
const INK: RGBColor = RGBColor(0x44, 0x4c, 0x56);
const GRID: RGBColor = RGBColor(0xe4, 0xe7, 0xeb);
/// Axes are whole numbers with ticks that are chosen here, since plotters finds those of floats with the platform's
/// logarithm. A value of 1 is this many units.
const WHOLE: i64 = 1_000_000;

/// A value for each bucket of time, where 1 is 100%.
pub struct Series {
    pub colour: RGBColor,
    pub values: Vec<f64>,
}

#[derive(Clone, Copy)]
pub enum Style {
    Lines,
    /// Each is filled down to zero, and covered by those before it.
    Areas,
}

fn svg(height: u32, draw: impl FnOnce(&DrawingArea<SVGBackend<'_>, Shift>) -> Drawn<()>) -> Drawn<String> {
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
        draw(&area)?;
        area.present()?;
    }
    Ok(svg)
}

fn font() -> TextStyle<'static> {
    ("sans-serif", 15).into_font().color(&INK)
}

/// The first of `steps`, or else of 1, 2, 5, 10, 20 … times `unit`, that cuts `length` into six pieces or fewer.
fn tick_step(length: i64, steps: &[i64], unit: i64) -> i64 {
    let round =
        (0..).flat_map(|power| [1, 2, 5].map(|digit| 10_i64.saturating_pow(power).saturating_mul(digit * unit)));
    steps
        .iter()
        .copied()
        .chain(round)
        .find(|step| step.saturating_mul(6) >= length)
        .expect("the steps grow without end")
}

/// `edges` are the times in milliseconds that bound the buckets. The vertical axis goes at least to `top`.
pub fn over_time(edges: &[i64], series: &[Series], style: Style, top: f64) -> Drawn<String> {
    let units = |value: f64| (value.min(1e9) * WHOLE as f64) as i64;
    let highest = units(series.iter().flat_map(|series| &series.values).fold(top, |top, &value| top.max(value)));
    let y_step = tick_step(highest, &[], WHOLE / 100);
    let y_ticks: Vec<_> = (0..=(highest + y_step - 1) / y_step).map(|tick| tick * y_step).collect();
    let (start, end) = (edges[0], edges[edges.len() - 1]);
    let seconds = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 14_400, 43_200];
    let x_step = tick_step(end - start, &seconds.map(|seconds| seconds * 1000), 86_400_000);
    let x_ticks = ((start + x_step - 1) / x_step..=end / x_step).map(|tick| tick * x_step).collect();
    svg(250, |area| {
        let axes = ((start..end).with_key_points(x_ticks), (0..y_ticks[y_ticks.len() - 1]).with_key_points(y_ticks));
        let mut chart = ChartBuilder::on(area)
            .margin_top(10)
            .margin_right(24)
            .x_label_area_size(26)
            .y_label_area_size(58)
            .build_cartesian_2d(axes.0, axes.1)?;
        chart
            .configure_mesh()
            .disable_x_mesh()
            .bold_line_style(GRID)
            .light_line_style(TRANSPARENT)
            .axis_style(GRID)
            .label_style(font())
            .x_label_formatter(&|&ms| duration(ms as u64))
            .y_label_formatter(&|&units| format!("{}%", number((units / (WHOLE / 100)) as u64)))
            .draw()?;
        for Series { colour, values } in series.iter().rev() {
            let steps =
                edges.array_windows::<2>().zip(values).flat_map(|(ends, &value)| ends.map(|time| (time, units(value))));
            match style {
                Style::Lines => {
                    chart.draw_series([PathElement::new(steps.collect::<Vec<_>>(), colour.stroke_width(2))])?
                }
                Style::Areas => chart
                    .draw_series([Polygon::new(steps.chain([(end, 0), (start, 0)]).collect::<Vec<_>>(), colour)])?,
            };
        }
        Ok(())
    })
}

pub struct Bar {
    pub label: String,
    pub value: u64,
    /// Stands at its end.
    pub note: String,
}

pub fn bars(bars: &[Bar], colour: RGBColor) -> Drawn<String> {
    const ROW: i32 = 24;
    const LEFT: i32 = 130;
    const LONGEST: f64 = 310.0;
    let most = bars.iter().map(|bar| bar.value).max().unwrap_or(0).max(1);
    svg(bars.len() as u32 * ROW as u32, |area| {
        for (bar, middle) in bars.iter().zip((0..).map(|row| row * ROW + ROW / 2)) {
            let end = LEFT + (bar.value as f64 / most as f64 * LONGEST).ceil() as i32;
            area.draw(&Rectangle::new([(LEFT, middle - 8), (end, middle + 8)], colour.filled()))?;
            area.draw_text(&bar.label, &font().pos(Pos::new(HPos::Right, VPos::Center)), (LEFT - 8, middle))?;
            area.draw_text(&bar.note, &font().pos(Pos::new(HPos::Left, VPos::Center)), (end + 6, middle))?;
        }
        Ok(())
    })
}
