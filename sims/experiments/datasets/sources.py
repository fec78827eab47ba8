"""What the publishers distribute, and where."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Source:
    """`downloads` has the hash of each file on the `mirrors`; `checksums` the SHA-1 of each one unpacked.

    A training file holds `train_count` examples, and a test file `test_count`.
    """

    mirrors: tuple[str, ...]
    downloads: dict[str, str]
    checksums: dict[str, str]
    train_count: int
    test_count: int


SOURCES = {
    "mnist": Source(
        mirrors=(
            "https://ossci-datasets.s3.amazonaws.com/mnist/",
            "https://storage.googleapis.com/cvdf-datasets/mnist/",
            "http://yann.lecun.com/exdb/mnist/",
        ),
        downloads={
            "train-images-idx3-ubyte.gz": "md5:f68b3c2dcbeaaa9fbdd348bbdeb94873",
            "train-labels-idx1-ubyte.gz": "md5:d53e105ee54ea40749a09fcbcd1e9432",
            "t10k-images-idx3-ubyte.gz": "md5:9fb629c4189551a2d022fa330f9573f3",
            "t10k-labels-idx1-ubyte.gz": "md5:ec29112dd5afa0611ce80d1b7f02629c",
        },
        checksums={
            "train-images-idx3-ubyte": "c3557c10f29b266e19b3eeee1553c85e0ef4a8ea",
            "train-labels-idx1-ubyte": "adbf52269f5d842899f287c269e2883e40b4f6e2",
            "t10k-images-idx3-ubyte": "65e11ec1fd220343092a5070b58418b5c2644e26",
            "t10k-labels-idx1-ubyte": "a6d52cc628797e845885543326e9f10abb8a6f89",
        },
        train_count=60_000,
        test_count=10_000,
    ),
    "cifar10": Source(
        mirrors=("https://www.cs.toronto.edu/~kriz/", "https://cave.cs.toronto.edu/kriz/"),
        downloads={"cifar-10-binary.tar.gz": "md5:c32a1d4ab5d03f1284b67883e8d87530"},
        checksums={
            "data_batch_1.bin": "aadd24acce27caa71bf4b10992e9e7b2d74c2540",
            "data_batch_2.bin": "c0ba65cce70568cd57b4e03e9ac8d2a5367c1795",
            "data_batch_3.bin": "1dd00a74ab1d17a6e7d73e185b69dbf31242f295",
            "data_batch_4.bin": "aab85764eb3584312d3c7f65fd2fd016e36a258e",
            "data_batch_5.bin": "26e2849e66a845b7f1e4614ae70f4889ae604628",
            "test_batch.bin": "67eb016db431130d61cd03c7ad570b013799c88c",
        },
        train_count=10_000,
        test_count=10_000,
    ),
}
