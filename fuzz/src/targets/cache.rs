//! The disk cache: a damaged entry is a miss, and a translation that is read back is safe to launch.

use std::fs;
use std::path::Path;

use ptx_to_spirv::{LaunchShape, LaunchValues, Module, Options, Target, stored};
use vk_backend::{CacheKey, DiskCache};

use super::ptx;

pub fn run(input: &[u8]) {
    thread_local!(static FOLDER: tempfile::TempDir = tempfile::tempdir().unwrap());
    let folder = FOLDER.with(|folder| folder.path().to_owned());
    let (cache, key) = (DiskCache::new(folder.clone(), 1 << 30), CacheKey::of("entry"));

    // As an entry's contents, the bytes get a checksum, and so reach the decoder.
    cache.put(key, input);
    let contents = cache.get(key).expect("an entry that was just written is found");
    assert!(contents == input, "an entry changed");
    if let Some(translation) = stored::decode(&contents) {
        let (layout, mut push_constants) = (translation.layout, [0; 256]);
        layout.specialize(&LaunchShape::new([32, 3, 2]));
        let push_constants = &mut push_constants[..layout.push_constant_bytes() as usize];
        layout.write_push_constants(&[0; 256], &LaunchValues::default(), push_constants);
    }

    let entry = fs::read_dir(folder).unwrap().next().unwrap().unwrap().path();
    fs::write(&entry, input).unwrap();
    // libFuzzer watches comparisons, and so can learn a checksum.
    if let Some(served) = cache.get(key) {
        cache.put(key, &served);
        assert!(fs::read(entry).unwrap() == input, "a file without its checksum was served");
    }
}

pub fn seeds(repository: &Path) -> Vec<Vec<u8>> {
    let encode = |source: &Vec<u8>| {
        let module = Module::parse(source).ok()?;
        let translation =
            module.translate(&module.kernels()[0].name, &Target::default(), &Options::default());
        let mut translation = translation.ok()?;
        // Code is plain words to the decoder. What follows it is what has structure.
        translation.spirv.truncate(8);
        Some(stored::encode(&translation))
    };
    ptx::seeds(repository).iter().step_by(10).filter_map(encode).collect()
}
