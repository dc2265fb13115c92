//! Hard drops of struct members and of blobs.

use std::collections::HashMap;

use arrow::array::{FixedSizeBinaryArray, LargeBinaryArray, ListArray, StructArray};
use arrow::buffer::OffsetBuffer;
use lance::BlobArrayBuilder;

use super::*;

fn with_field(field: Field, array: ArrayRef) -> RecordBatch {
    let schema = Schema::new(vec![Field::new("id", DataType::Int64, false), field]);
    RecordBatch::try_new(Arc::new(schema), vec![ints(0..array.len() as i64), array]).unwrap()
}

fn profile(markers: &Markers) -> StructArray {
    let secrets = Arc::new(FixedSizeBinaryArray::try_from_iter(markers.0.iter()).unwrap());
    batch([("age", ints(0..ROWS)), ("secret", secrets), ("rank", ints(100..100 + ROWS))]).into()
}

async fn with_profile(
    array: ArrayRef,
    metadata: &[(&str, &str)],
    version: LanceFileVersion,
) -> Sandbox {
    let metadata = metadata.iter().map(|(key, value)| ((*key).into(), (*value).into())).collect();
    let field = Field::new("profile", array.data_type().clone(), false).with_metadata(metadata);
    let sandbox = Sandbox::new().await;
    sandbox
        .write_with("people", with_field(field, array), WriteParams::with_storage_version(version))
        .await;
    sandbox
}

#[tokio::test]
async fn a_member_of_a_struct() {
    for version in [LanceFileVersion::V2_0, LanceFileVersion::V2_2] {
        let markers = Markers::new(ROWS as usize);
        let sandbox = with_profile(Arc::new(profile(&markers)), &[], version).await;
        assert_erases_keeping(
            &sandbox,
            &markers,
            "profile.secret",
            &["id", "profile.age", "profile.rank"],
        )
        .await;
    }
}

#[tokio::test]
async fn a_member_of_a_packed_struct_is_refused_and_the_whole_is_erased() {
    for version in [LanceFileVersion::V2_0, LanceFileVersion::V2_1, LanceFileVersion::V2_2] {
        let markers = Markers::new(ROWS as usize);
        let sandbox =
            with_profile(Arc::new(profile(&markers)), &[("packed", "true")], version).await;
        let refusals = reasons(try_erase(&sandbox, "profile.secret").await);
        assert!(refusals[0].1.contains("its struct is packed"), "{refusals:?}");
        assert_erases_keeping(&sandbox, &markers, "profile", &["id"]).await;
    }
}

#[tokio::test]
async fn lance_s_own_drop_of_a_packed_member_shows_in_the_footer_alone() {
    let markers = Markers::new(ROWS as usize);
    let sandbox =
        with_profile(Arc::new(profile(&markers)), &[("packed", "true")], LanceFileVersion::V2_2)
            .await;
    let mut dataset = sandbox.table("people").await;
    dataset.drop_columns(&["profile.secret"]).await.unwrap();
    dataset.cleanup_with_policy(Default::default()).await.unwrap();
    assert_eq!(*dataset.fragments()[0].files[0].fields, [0, 1]);
    assert_ne!(
        column(&dataset, "profile.rank").await[0],
        "100",
        "Lance now reads the next member right"
    );
    let proofs = sandbox.store.verify(&["people.profile.secret".into()]).await.unwrap();
    assert!(proofs[0].reasons[0].contains("column `profile` reads"), "{proofs:?}");
}

#[tokio::test]
async fn a_member_of_a_list_of_structs() {
    let markers = Markers::new(ROWS as usize);
    let items: ArrayRef = Arc::new(profile(&markers));
    let item = Arc::new(Field::new("item", items.data_type().clone(), true));
    let lists: ArrayRef =
        Arc::new(ListArray::new(item, OffsetBuffer::from_lengths([2; 30]), items, None));

    let sandbox = with_profile(lists.clone(), &[], LanceFileVersion::V2_1).await;
    let refusals = reasons(try_erase(&sandbox, "profile.secret").await);
    assert!(refusals[0].1.contains("Lance would drop more of `profile`"), "{refusals:?}");

    let sandbox = with_profile(lists, &[], LanceFileVersion::V2_2).await;
    assert_erases_keeping(&sandbox, &markers, "profile.secret", &["id"]).await;
    assert_eq!(
        column(&sandbox.table("people").await, "profile").await[1],
        "[{age: 2, rank: 102}, {age: 3, rank: 103}]"
    );
}

/// Small ones lie in the data file, and large ones in a pack beside it.
pub fn blobs(markers: &Markers) -> ArrayRef {
    let mut blobs = BlobArrayBuilder::new(markers.0.len());
    for (row, marker) in markers.0.iter().enumerate() {
        blobs.push_bytes(marker.repeat(if row % 2 == 0 { 1 } else { 4000 })).unwrap();
    }
    blobs.finish().unwrap()
}

pub async fn read_blobs(dataset: Dataset, name: &str) -> Vec<Vec<u8>> {
    let rows: Vec<_> = (0..dataset.count_rows(None).await.unwrap() as u64).collect();
    let mut contents = Vec::new();
    for blob in Arc::new(dataset).take_blobs_by_indices(&rows, name).await.unwrap() {
        contents.push(blob.unwrap().read().await.unwrap().to_vec());
    }
    contents
}

async fn with_blobs(markers: &Markers, metadata: HashMap<String, String>) -> Sandbox {
    let fields = vec![
        Field::new("id", DataType::Int64, false),
        lance::blob_field("secret", true),
        lance::blob_field("photo", true),
    ];
    let columns = vec![ints(0..4), blobs(markers), blobs(&Markers::new(4))];
    let sandbox = Sandbox::new().await;
    sandbox
        .write(
            "people",
            RecordBatch::try_new(Arc::new(Schema::new_with_metadata(fields, metadata)), columns)
                .unwrap(),
        )
        .await;
    sandbox
}

#[tokio::test]
async fn a_blob_column_beside_another() {
    let markers = Markers::new(4);
    let sandbox = with_blobs(&markers, HashMap::new()).await;
    let photos = read_blobs(sandbox.table("people").await, "photo").await;
    assert_erases_keeping(&sandbox, &markers, "secret", &["id"]).await;
    assert_eq!(read_blobs(sandbox.table("people").await, "photo").await, photos);
}

#[tokio::test]
async fn a_blob_column_of_the_first_kind_beside_another() {
    let (sandbox, markers, photos) = (Sandbox::new().await, Markers::new(4), Markers::new(4));
    let field = |name| {
        Field::new(name, DataType::LargeBinary, true)
            .with_metadata([("lance-encoding:blob".into(), "true".into())].into())
    };
    let array =
        |markers: &Markers| Arc::new(LargeBinaryArray::from_iter_values(&markers.0)) as ArrayRef;
    let rows = RecordBatch::try_new(
        Arc::new(Schema::new(vec![field("secret"), field("photo")])),
        vec![array(&markers), array(&photos)],
    );
    sandbox
        .write_with(
            "people",
            rows.unwrap(),
            WriteParams::with_storage_version(LanceFileVersion::V2_1),
        )
        .await;
    assert_erases_keeping(&sandbox, &markers, "secret", &[]).await;
    assert_eq!(
        read_blobs(sandbox.table("people").await, "photo").await,
        Vec::from_iter(photos.0.into_iter().map(String::into_bytes))
    );
}

#[tokio::test]
async fn managed_blobs_are_not_proven() {
    let sandbox =
        with_blobs(&Markers::new(4), [("lance.blob.managed".into(), "true".into())].into()).await;
    let photos = read_blobs(sandbox.table("people").await, "photo").await;
    assert_not_proven(&try_erase(&sandbox, "secret").await.unwrap(), "managed blobs");
    assert_eq!(sandbox.store.verify(&[]).await.unwrap()[0].verdict, Verdict::NotProven);
    assert_eq!(read_blobs(sandbox.table("people").await, "photo").await, photos);
}

#[tokio::test]
async fn external_blobs_are_not_proven() {
    let sandbox = Sandbox::new().await;
    let outside = sandbox.folder.path().join("scan.bin");
    std::fs::write(&outside, "a passport").unwrap();
    let mut blobs = BlobArrayBuilder::new(1);
    blobs.push_uri(format!("file://{}", outside.display())).unwrap();
    let params = WriteParams { allow_external_blob_outside_bases: true, ..WriteParams::default() };
    sandbox
        .write_with(
            "people",
            with_field(lance::blob_field("secret", true), blobs.finish().unwrap()),
            params,
        )
        .await;
    assert_not_proven(&try_erase(&sandbox, "secret").await.unwrap(), "external blobs");
    assert!(outside.exists());
}
