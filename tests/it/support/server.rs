//! An HTTP server on loopback, for answers that a real one cannot be made to give on cue.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Server {
    /// Gives every request this status, such as `200 OK`, and this body.
    pub fn answering(status: &str, body: &str) -> Self {
        let (status, body) = (status.to_owned(), body.as_bytes().to_vec());
        Self::start(move |_| (status.clone(), body.clone()))
    }

    /// Serves a folder, and asks for this `Authorization` below `/private`.
    pub fn of_folder(folder: PathBuf, authorization: &'static str) -> Self {
        Self::start(move |head| {
            let path = head[0].split(' ').nth(1).unwrap();
            match std::fs::read(folder.join(&path[1..])) {
                _ if path.starts_with("/private") && !head.iter().any(|line| line.ends_with(authorization)) => {
                    ("401 Unauthorized".into(), Vec::new())
                }
                Ok(content) => ("200 OK".into(), content),
                Err(_) => ("404 Not Found".into(), Vec::new()),
            }
        })
    }

    /// `answer` gives the status and the body for the lines of a request's head, with its body as a last one.
    pub fn start(answer: impl Fn(&[String]) -> (String, Vec<u8>) + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = Arc::clone(&server.requests);
        std::thread::spawn(move || {
            for mut connection in listener.incoming().flatten() {
                let mut reader = BufReader::new(&connection);
                let mut head: Vec<String> =
                    (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
                let length =
                    head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
                head.extend(length.map(|length| std::io::read_to_string(reader.take(length)).unwrap()));
                requests.lock().unwrap().extend(head.first().cloned());
                let (status, body) = answer(&head);
                let start = format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
                // The client may have gone.
                let _ = connection.write_all(&[start.as_bytes(), &body].concat());
            }
        });
        server
    }

    /// The first line of each request so far.
    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}
