//! The file that keeps vectors across restarts. It only grows, and a damaged record is skipped.

use std::{
    fs::{self, File},
    io::{self, BufReader, BufWriter, Read, Write},
    path::Path,
    sync::LazyLock,
};

use super::{
    files::WEIGHTS,
    model::RECIPE,
    vector::{DIMENSIONS, TextKey, Vector},
    vectors::Vectors,
};
use crate::search::category;

const KEY_BYTES: usize = 8;
const BODY_BYTES: usize = KEY_BYTES + DIMENSIONS;
const RECORD_BYTES: usize = BODY_BYTES + 4;

pub(super) struct VectorFile(File);

/// It covers how the vector was made too, so that a record made in another way counts as damaged.
fn checksum(body: &[u8]) -> [u8; 4] {
    static METHOD: LazyLock<u32> =
        LazyLock::new(|| crc(format!("{RECIPE} {} {}", WEIGHTS.sha256, category::LIST).as_bytes()));
    fn crc(bytes: &[u8]) -> u32 {
        let mut crc = flate2::Crc::new();
        crc.update(bytes);
        crc.sum()
    }
    (crc(body) ^ *METHOD).to_le_bytes()
}

fn record(key: TextKey, vector: &Vector) -> Vec<u8> {
    let mut record = [&key.0.to_le_bytes()[..], &vector.parts.map(i8::cast_unsigned)].concat();
    record.extend(checksum(&record));
    record
}

impl VectorFile {
    /// With the vectors that are `wanted`. If most are not, it is written anew.
    pub(super) fn open(
        path: &Path,
        wanted: impl Fn(TextKey) -> bool,
    ) -> io::Result<(Self, Vectors)> {
        let open = || File::options().read(true).append(true).create(true).open(path);
        let (file, mut vectors, mut bytes) = (open()?, Vectors::default(), [0; RECORD_BYTES]);
        let (count, mut reader) =
            (file.metadata()?.len() / RECORD_BYTES as u64, BufReader::new(&file));
        for _ in 0..count {
            reader.read_exact(&mut bytes)?;
            let key = TextKey(u64::from_le_bytes(std::array::from_fn(|at| bytes[at])));
            if bytes[BODY_BYTES..] == checksum(&bytes[..BODY_BYTES]) && wanted(key) {
                let parts = std::array::from_fn(|at| bytes[KEY_BYTES + at].cast_signed());
                vectors.insert(key, Vector::new(parts));
            }
        }
        if count > 2 * vectors.len() as u64 {
            let fresh = path.with_extension("new");
            let mut out = BufWriter::new(File::create(&fresh)?);
            vectors.iter().try_for_each(|(key, vector)| out.write_all(&record(key, vector)))?;
            out.flush()?;
            fs::rename(fresh, path)?;
        } else {
            // A crash may have left part of a record.
            File::options().write(true).open(path)?.set_len(count * RECORD_BYTES as u64)?;
        }
        Ok((Self(open()?), vectors))
    }

    pub(super) fn add(&mut self, key: TextKey, vector: &Vector) -> io::Result<()> {
        self.0.write_all(&record(key, vector))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_records_outlast_damage_to_others_and_unwanted_ones_go() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("vectors");
        let kept = |wanted: fn(TextKey) -> bool| {
            let (file, vectors) = VectorFile::open(&path, wanted).unwrap();
            let mut firsts = Vec::from_iter(vectors.iter().map(|(key, it)| (key.0, it.parts[0])));
            firsts.sort_unstable();
            (file, firsts)
        };
        let mut file = kept(|_| true).0;
        (0..4).for_each(|n| file.add(TextKey(n), &Vector::new([-(n as i8); DIMENSIONS])).unwrap());
        let mut bytes = fs::read(&path).unwrap();
        bytes[20] ^= 1;
        fs::write(&path, &bytes[..bytes.len() - 1]).unwrap();
        kept(|_| true).0.add(TextKey(9), &Vector::new([9; DIMENSIONS])).unwrap();
        assert_eq!(kept(|_| true).1, [(1, -1), (2, -2), (9, 9)]);
        assert_eq!(kept(|key| key.0 == 2).1, [(2, -2)]);
        assert_eq!(kept(|_| true).1, [(2, -2)]);
    }
}
