//! A site's colours, from one accent. Each keeps its hue, and is made as dark or as light as the
//! default that it replaces, so that text stays as readable.

use std::str::FromStr;

/// The luminances of red, green and blue, as WCAG has them.
const WEIGHTS: [f64; 3] = [0.2126, 0.7152, 0.0722];

/// In linear light.
#[derive(Clone, Copy, Debug)]
pub(super) struct Accent([f64; 3]);

impl FromStr for Accent {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let digits = text
            .strip_prefix('#')
            .map(|hex| hex.chars().map(|c| c.to_digit(16)).collect::<Option<Vec<_>>>());
        let bytes = match digits.flatten().as_deref() {
            Some(&[r, g, b]) => [r, g, b].map(|digit| digit * 17),
            Some(&[r, r2, g, g2, b, b2]) => [r * 16 + r2, g * 16 + g2, b * 16 + b2],
            _ => return Err(r##"write the colour in hex, such as "#1d4ed8""##),
        };
        let linear = |value: f64| {
            if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
        };
        Ok(Self(bytes.map(|byte| linear(f64::from(byte) / 255.0))))
    }
}

impl Accent {
    /// Replaces tokens of `static/style.css`.
    pub(super) fn style(self) -> String {
        let (light, dark) = (self.at_most(0.095).hex(), self.at_least(0.56).hex());
        let (header, highlight) = (self.at_most(0.023).hex(), self.at_least(0.72).hex());
        format!(
            ":root {{ --accent: light-dark({light}, {dark}); --forest: {header}; --sprout: {highlight}; }}\n"
        )
    }

    fn luminance(self) -> f64 {
        self.0.iter().zip(WEIGHTS).map(|(value, weight)| value * weight).sum()
    }

    /// Mixed with black.
    fn at_most(self, luminance: f64) -> Self {
        let kept = (luminance / self.luminance()).min(1.0);
        Self(self.0.map(|value| value * kept))
    }

    /// Mixed with white.
    fn at_least(self, luminance: f64) -> Self {
        let kept = ((1.0 - luminance) / (1.0 - self.luminance()).max(f64::EPSILON)).min(1.0);
        Self(self.0.map(|value| 1.0 - (1.0 - value) * kept))
    }

    fn hex(self) -> String {
        let encoded = |value: f64| {
            if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
        };
        format!(
            "#{}",
            crate::text::hex(&self.0.map(|value| (encoded(value) * 255.0).round() as u8))
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_accent_has_contrast_with_what_it_meets() {
        let luminance = |hex: &str| hex.parse::<Accent>().unwrap().luminance() + 0.05;
        for number in 0..0x1000 {
            let style = format!("#{number:03x}").parse::<Accent>().unwrap().style();
            let colours: Vec<_> =
                style.match_indices('#').map(|(at, _)| &style[at..at + 7]).collect();
            let [light, dark, header, highlight] = colours[..] else { panic!("{style}") };
            // The closest backgrounds of the light and the dark theme, and the header's text.
            for (bright, dim) in
                [("#fce8e4", light), (dark, "#1b3526"), ("#f3f6ea", header), (highlight, header)]
            {
                assert!(luminance(bright) / luminance(dim) >= 4.5, "{style}");
            }
        }
    }
}
