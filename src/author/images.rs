//! Images on the author's disk, which are uploaded with the document that shows them.

use std::{io::Read, path::Path};

use anyhow::{Context, ensure};

use crate::{
    lint::quote,
    seed::{Block, BuiltIn, Document, File, Value},
};

/// Leaves room for the largest Change in a request of 4 MiB.
const MAX_BYTES_IN_ALL: usize = 1920 << 10;

/// Reads each local image, which is relative to `folder`, and points its link at the upload.
pub(crate) fn attach_images(document: &mut Document, folder: &Path) -> anyhow::Result<Vec<File>> {
    let mut links =
        Vec::from_iter(document.metadata.iter_mut().filter_map(|(key, value)| match value {
            Value::Text(link) if BuiltIn::at(&[key]) == Some(BuiltIn::Image) => Some(link),
            _ => None,
        }));
    let mut pending: Vec<&mut Block> = document.content.iter_mut().collect();
    while let Some(Block { kind, link, children, .. }) = pending.pop() {
        links.extend((kind == "Image").then_some(link));
        pending.extend(children);
    }
    let mut files = Vec::new();
    for link in links {
        files.extend(attach(link, folder)?);
    }
    let bytes: usize = files.iter().map(|file| file.bytes.len()).sum();
    ensure!(bytes <= MAX_BYTES_IN_ALL, "its local images have more than 1,920 KiB in all");
    Ok(files)
}

/// `None` if the link is no local file.
pub(super) fn attach(link: &mut String, folder: &Path) -> anyhow::Result<Option<File>> {
    let path = match url::Url::parse(link) {
        Ok(url) if url.scheme() == "file" => url.to_file_path().unwrap_or_default(),
        // A Windows drive reads as a scheme.
        Ok(url) if url.scheme().len() > 1 => return Ok(None),
        _ if !link.contains(['.', '/', '\\']) => return Ok(None),
        _ => folder.join(
            percent_encoding::percent_decode_str(link).decode_utf8_lossy().replace('\\', "/"),
        ),
    };
    let file = read(&path).with_context(|| format!("cannot upload the image {}", quote(link)))?;
    *link = file.url();
    Ok(Some(file))
}

/// Anything else is refused, or a template from a stranger could publish a file of secrets.
fn read(path: &Path) -> anyhow::Result<File> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(File::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    let is_svg = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("svg"))
        && memchr::memmem::find(&bytes, b"<svg").is_some();
    let starts: [&[u8]; 4] = [b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF"];
    ensure!(
        is_svg || starts.iter().any(|start| bytes.starts_with(start)),
        "it is no PNG, JPEG, GIF, WebP or SVG file"
    );
    File::new(bytes).context("it is larger than 256 KiB; shrink it, or give its https:// address")
}
